#include <cassert>
#include <iostream>
#include <memory>

#include "algorithm/expectimax_agent.h"
#include "algorithm/simple_agents.h"
#include "game/match.h"

using namespace game;

static void testSlideMergesEachTileOnce() {
  Board board;
  for (int cell = 0; cell < 4; ++cell) board.place(cell, 2);
  board.slide(Move::Left);
  assert(board.tileAt(0) == 4 && board.tileAt(1) == 4 && board.score() == 8);
}

static void testExpectimaxMergesIntoTheCorner() {
  Board board;
  board.place(0, 512);
  board.place(1, 512);
  ExpectimaxAgent agent(1);
  assert(agent.getBestMove(board) == Move::Left);
}

static void testExpectimaxBeatsChance() {
  Match clever(std::make_unique<ExpectimaxAgent>(2), 1);
  Match careless(std::make_unique<RandomAgent>(), 1);
  assert(clever.play(300).score() > careless.play(300).score());
}

int main() {
  testSlideMergesEachTileOnce();
  testExpectimaxMergesIntoTheCorner();
  testExpectimaxBeatsChance();
  std::cout << "ok\n";
}
