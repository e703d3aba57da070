#include "game/board.h"

namespace game {

bool Board::slide(Move move) {
  const auto before = tiles_;
  for (int line = 0; line < kSide; ++line) {
    Line tiles{};
    for (int step = 0; step < kSide; ++step) tiles[step] = tileAt(cellOf(move, line, step));
    tiles = collapse(tiles);
    for (int step = 0; step < kSide; ++step) place(cellOf(move, line, step), tiles[step]);
  }
  return tiles_ != before;
}

std::vector<Move> Board::legalMoves() const {
  std::vector<Move> moves;
  for (Move move : {Move::Up, Move::Down, Move::Left, Move::Right}) {
    Board trial = *this;
    if (trial.slide(move)) moves.push_back(move);
  }
  return moves;
}

std::vector<int> Board::emptyCells() const {
  std::vector<int> cells;
  for (int cell = 0; cell < kSide * kSide; ++cell) {
    if (tileAt(cell) == 0) cells.push_back(cell);
  }
  return cells;
}

std::string Board::toString() const {
  std::string text;
  for (int cell = 0; cell < kSide * kSide; ++cell) {
    text += std::to_string(tileAt(cell)) + ((cell + 1) % kSide ? '\t' : '\n');
  }
  return text;
}

/// The cell that lies `step` cells from the edge that `move` pushes towards.
int Board::cellOf(Move move, int line, int step) {
  if (move == Move::Down || move == Move::Right) step = kSide - 1 - step;
  return move == Move::Up || move == Move::Down ? step * kSide + line : line * kSide + step;
}

/// Packs a line towards its start. A tile merges at most once per move.
Board::Line Board::collapse(const Line& line) {
  Line packed{};
  int used = 0;
  bool may_merge = false;
  for (int tile : line) {
    if (tile == 0) continue;
    if (may_merge && packed[used - 1] == tile) {
      packed[used - 1] = 2 * tile;
      score_ += 2 * tile;
      may_merge = false;
    } else {
      packed[used++] = tile;
      may_merge = true;
    }
  }
  return packed;
}

}  // namespace game
