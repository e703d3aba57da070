CXXFLAGS = -std=c++17 -O1 -Wall -Wextra -I.
SOURCES = $(wildcard game/*.cpp algorithm/*.cpp)
HEADERS = $(wildcard game/*.h algorithm/*.h)

.PHONY: play test
play: build/game
	build/game expectimax

test: build/agent_test
	build/agent_test

build/game: main.cpp $(SOURCES) $(HEADERS)
	mkdir -p build
	$(CXX) $(CXXFLAGS) -o $@ $< $(SOURCES)

build/agent_test: tests/agent_test.cpp $(SOURCES) $(HEADERS)
	mkdir -p build
	$(CXX) $(CXXFLAGS) -o $@ $< $(SOURCES)
