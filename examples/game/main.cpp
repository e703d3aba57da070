#include <iostream>
#include <memory>
#include <string>

#include "algorithm/expectimax_agent.h"
#include "algorithm/simple_agents.h"
#include "game/match.h"

static std::unique_ptr<game::Agent> makeAgent(const std::string& name) {
  if (name == "random") return std::make_unique<game::RandomAgent>();
  if (name == "greedy") return std::make_unique<game::GreedyAgent>();
  if (name == "expectimax") return std::make_unique<game::ExpectimaxAgent>(2);
  return nullptr;
}

int main(int argc, char** argv) {
  std::unique_ptr<game::Agent> agent = argc == 2 ? makeAgent(argv[1]) : nullptr;
  if (!agent) {
    std::cerr << "usage: game random|greedy|expectimax\n";
    return 2;
  }
  game::Match match(std::move(agent), std::random_device{}());
  const game::Board& board = match.play(10000);
  std::cout << board.toString() << "score " << board.score() << "\n";
}
