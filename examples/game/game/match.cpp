#include "game/match.h"

#include <utility>

namespace game {

Match::Match(std::unique_ptr<Agent> agent, unsigned seed) : agent_(std::move(agent)), random_(seed) {
  spawnTile();
  spawnTile();
}

const Board& Match::play(int max_turns) {
  for (int turn = 0; turn < max_turns && !board_.legalMoves().empty(); ++turn) {
    board_.slide(agent_->getBestMove(board_));
    spawnTile();
  }
  return board_;
}

/// Drops a 2, or one time in ten a 4, on a random empty cell.
void Match::spawnTile() {
  const std::vector<int> cells = board_.emptyCells();
  const int cell = cells[random_() % cells.size()];
  board_.place(cell, random_() % 10 ? 2 : 4);
}

}  // namespace game
