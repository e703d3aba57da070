#pragma once

#include <random>

#include "algorithm/agent.h"

namespace game {

/// Plays any legal move: the baseline that other agents must beat.
class RandomAgent : public Agent {
 public:
  Move getBestMove(const Board& board) override;

 private:
  std::mt19937 random_;
};

/// Plays the move that looks best right away.
class GreedyAgent : public Agent {
 public:
  Move getBestMove(const Board& board) override;
};

}  // namespace game
