#include "algorithm/expectimax_agent.h"

#include <algorithm>

#include "algorithm/heuristic.h"

namespace game {

Move ExpectimaxAgent::getBestMove(const Board& board) {
  Move best_move = Move::Up;
  double best_value = -1;
  for (Move move : board.legalMoves()) {
    const double value = expectedValue(board, move, depth_);
    if (value > best_value) {
      best_value = value;
      best_move = move;
    }
  }
  return best_move;
}

/// The player's turn. A lost game is worth nothing.
double ExpectimaxAgent::bestValue(const Board& board, int depth) const {
  if (depth == 0) return evaluate(board);
  double best = 0;
  for (Move move : board.legalMoves()) best = std::max(best, expectedValue(board, move, depth));
  return best;
}

/// Chance's turn: the average over every tile that can appear after `move`.
double ExpectimaxAgent::expectedValue(Board board, Move move, int depth) const {
  board.slide(move);
  const std::vector<int> cells = board.emptyCells();
  double total = 0;
  for (int cell : cells) {
    board.place(cell, 2);
    total += 0.9 * bestValue(board, depth - 1);
    board.place(cell, 4);
    total += 0.1 * bestValue(board, depth - 1);
    board.place(cell, 0);
  }
  return total / cells.size();
}

}  // namespace game
