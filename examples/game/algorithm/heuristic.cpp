#include "algorithm/heuristic.h"

namespace game {
namespace {

constexpr double kEmptyCellValue = 64;

/// Rewards keeping the large tiles near the top left corner.
double cornerBonus(const Board& board) {
  double bonus = 0;
  for (int cell = 0; cell < Board::kSide * Board::kSide; ++cell) {
    const int distance = cell / Board::kSide + cell % Board::kSide;
    bonus += board.tileAt(cell) * (2 * Board::kSide - distance);
  }
  return bonus;
}

}  // namespace

double evaluate(const Board& board) {
  return cornerBonus(board) + kEmptyCellValue * board.emptyCells().size();
}

}  // namespace game
