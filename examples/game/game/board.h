#pragma once

#include <array>
#include <string>
#include <vector>

namespace game {

enum class Move { Up, Down, Left, Right };

/// A square grid of tiles. Each tile is a power of two, and 0 is an empty cell.
class Board {
 public:
  static constexpr int kSide = 4;

  int tileAt(int cell) const { return tiles_[cell]; }
  void place(int cell, int tile) { tiles_[cell] = tile; }
  int score() const { return score_; }

  /// Pushes every tile one way, merging equal neighbours. Returns whether anything moved.
  bool slide(Move move);

  /// The moves that change the board. The game is over when there are none.
  std::vector<Move> legalMoves() const;

  std::vector<int> emptyCells() const;
  std::string toString() const;

 private:
  using Line = std::array<int, kSide>;

  static int cellOf(Move move, int line, int step);
  Line collapse(const Line& line);

  std::array<int, kSide * kSide> tiles_{};
  int score_ = 0;
};

}  // namespace game
