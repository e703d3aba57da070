#include "algorithm/simple_agents.h"

#include <algorithm>

#include "algorithm/heuristic.h"

namespace game {

Move RandomAgent::getBestMove(const Board& board) {
  const std::vector<Move> moves = board.legalMoves();
  return moves[random_() % moves.size()];
}

Move GreedyAgent::getBestMove(const Board& board) {
  const auto valueAfter = [&board](Move move) {
    Board next = board;
    next.slide(move);
    return evaluate(next);
  };
  const std::vector<Move> moves = board.legalMoves();
  return *std::max_element(moves.begin(), moves.end(), [&](Move a, Move b) { return valueAfter(a) < valueAfter(b); });
}

}  // namespace game
