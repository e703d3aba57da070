#pragma once

#include "game/board.h"

namespace game {

/// How promising a board is. Never negative; higher is better.
double evaluate(const Board& board);

}  // namespace game
