#pragma once

#include <memory>
#include <random>

#include "algorithm/agent.h"
#include "game/board.h"

namespace game {

/// One game, played by one agent.
class Match {
 public:
  Match(std::unique_ptr<Agent> agent, unsigned seed);

  /// Takes turns until no move is left or `max_turns` have passed, and returns the last board.
  const Board& play(int max_turns);

 private:
  void spawnTile();

  std::unique_ptr<Agent> agent_;
  std::mt19937 random_;
  Board board_;
};

}  // namespace game
