#pragma once

#include "game/board.h"

namespace game {

/// A computer player.
class Agent {
 public:
  virtual ~Agent() = default;

  /// Chooses among the board's legal moves, of which there must be at least one.
  virtual Move getBestMove(const Board& board) = 0;
};

}  // namespace game
