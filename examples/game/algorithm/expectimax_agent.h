#pragma once

#include "algorithm/agent.h"

namespace game {

/// Looks `depth` turns ahead, taking the best of its own moves and the average of the random tiles.
class ExpectimaxAgent : public Agent {
 public:
  explicit ExpectimaxAgent(int depth) : depth_(depth) {}

  Move getBestMove(const Board& board) override;

 private:
  double bestValue(const Board& board, int depth) const;
  double expectedValue(Board board, Move move, int depth) const;

  int depth_;
};

}  // namespace game
