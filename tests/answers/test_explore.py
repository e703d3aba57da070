import pytest

from bearings.errors import InputError
from bearings.search import words

GAME = """
    --- agent.h
    struct Board { int score() const; };
    /// Chooses moves.
    struct Agent { virtual int getBestMove(const Board& board) = 0; };
    struct ExpectimaxAgent : Agent { int getBestMove(const Board& board) override; };
    --- agent.cc
    #include "agent.h"
    int Board::score() const { return 1; }
    static int evaluate(const Board& board) { return board.score(); }
    static int descend(const Board& board) { return evaluate(board); }
    int ExpectimaxAgent::getBestMove(const Board& board) {
      return descend(board);
    }
    --- algorithm/prune.cc
    int cutoff() { return 3; }
    --- main.cc
    #include "agent.h"
    int turn(Agent& agent, Board& board) { return agent.getBestMove(board); }
    int main() { ExpectimaxAgent agent; Board board; return turn(agent, board); }
    --- ui/paint.cc
    // Fills the window with tiles.
    void paint() {}
    void wait() { /* Throttles the frame rate. */ }
    void eraseSavedGame() {}
    struct MemTable {};
    --- tests/paint_test.cc
    void paintTiles() {}
    --- third_party/paint.cc
    void paintWindow() {}
"""


def best(code, query, **parameters):
    return [symbol.name for symbol in code.record("explore", query=query, **parameters).matches]


def test_words_find_names_parts_of_names_and_paths(project):
    found = best(project(GAME), "best move algorithm expectimax")
    assert found[0] == "ExpectimaxAgent::getBestMove"
    assert {"ExpectimaxAgent", "Agent::getBestMove", "cutoff"} <= set(found)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("timax", "ExpectimaxAgent"),
        ("evaluation", "evaluate"),
        ("memtable", "MemTable"),
        ("what fills the window with tiles?", "paint"),
        ("where is the frame rate throttled", "wait"),
        ("delete saved games", "eraseSavedGame"),
        ("Agent::getBestMove", "Agent::getBestMove"),
        ("expectimaxagent.GETBESTMOVE", "ExpectimaxAgent::getBestMove"),
        ("how does `turn` pick the best move", "turn"),
        ("tests that paint tiles", "paintTiles"),
    ],
)
def test_the_best_match(project, query, first):
    assert best(project(GAME), query)[0] == first


def test_a_name_outranks_a_path_and_product_code_outranks_tests_and_vendored_code(project):
    code = project("""
        --- cache/a.cc
        void unrelated() {}
        --- tests/a.cc
        static void cacheFill() {}
        --- vendor/a.cc
        static void cacheFill() {}
        --- z.cc
        static void cacheFill() {}
    """)
    paths = [symbol.path for symbol in code.record("explore", query="cache filling").matches]
    assert paths[0] == "z.cc"
    paths = [symbol.path for symbol in code.record("explore", query="caching").matches]
    assert paths.index("z.cc") < paths.index("cache/a.cc")


def test_a_reply_has_ids_numbered_source_related_symbols_and_call_paths(project):
    code = project(GAME)
    found = code.record("explore", query="ExpectimaxAgent::getBestMove")
    related = {(link.symbol.name, link.direction, link.depth) for link in found.related}
    assert related == {
        ("turn", "in", 1),
        ("main", "in", 2),
        ("descend", "out", 1),
        ("evaluate", "out", 2),
        ("Board::score", "out", 3),
    }
    text = code.text("explore", query="ExpectimaxAgent::getBestMove")
    assert f"## agent.cc\n### ExpectimaxAgent::getBestMove (method) id={found.matches[0].id}" in text
    assert "\n6\t  return descend(board);\n7\t}\n" in text
    assert "main → turn → ExpectimaxAgent::getBestMove" in text


def test_an_unknown_name_is_not_passed_off_as_found(project):
    assert "No symbol is named getWorstMove" in project(GAME).text("explore", query="getWorstMove")
    text = project(GAME).text("explore", query="zebra")
    assert text.startswith('No match for "zebra"')
    assert "Similar names: evaluate" in project(GAME).text("explore", query="evluate")


def test_a_path_narrows_the_matches(project):
    code = project(GAME)
    assert set(best(code, "paint", path="third_party")) == {"paintWindow", "third_party/paint.cc"}
    assert best(code, "paint", path=str(code.root / "tests/paint_test.cc"))[0] == "paintTiles"
    for path, message in [("nowhere", "no file or folder"), ("..", "outside")]:
        with pytest.raises(InputError, match=message):
            best(code, "paint", path=path)


@pytest.mark.parametrize("budget", [1000, 1500, 3000, None, 30000])
def test_a_reply_keeps_to_its_budget_and_says_what_it_cut(project, budget):
    body = "".join(f"  handle{n}();\n" for n in range(200))
    code = project("--- a.cc\n" + "".join(f"void handle{n}() {{\n{body}}}\n" for n in range(200)))
    text = code.text("explore", query="handle", budget=budget)
    found = code.record("explore", query="handle", budget=budget)
    assert len(text) <= (budget or 9000) and "cut to fit" not in text
    assert len(found.matches) <= 50 and f"The best {len(found.matches)} of 200 matches" in text
    assert f"{len(found.related)} of {found.total_related}" in text
    assert all(f"… {excerpt.lines_cut} more lines" in text for excerpt in found.excerpts if excerpt.lines_cut)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"query": " \n"}, "query is empty"),
        ({}, "missing required field `query`"),
        ({"query": 5}, "Expected `str`"),
        ({"query": "x" * 100_001}, "the limit is 100,000"),
        ({"query": "x", "budget": 5}, "budget must be"),
        ({"query": "x", "depht": 5}, "unknown field `depht`"),
    ],
)
def test_bad_arguments(project, parameters, message):
    with pytest.raises(InputError, match=message):
        project(GAME).text("explore", **parameters)


@pytest.mark.parametrize("query", ["(((", "::", "*", "a\0b", "\ud800", "the of a", "x " * 900, "a.cc:0", "f(", "1"])
def test_odd_queries_get_an_answer(project, query):
    assert "match" in project(GAME).text("explore", query=query).lower()


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("getHTTPStatus2", ["get", "http", "status", "2"]),
        ("parseURLs", ["parse", "urls"]),
        ("ПолучитьИмя", ["получить", "имя"]),
        ("解析器", ["解析", "析器"]),
    ],
)
def test_names_split_into_words(name, parts):
    assert words.split(name.encode()) == parts


@pytest.mark.parametrize(
    "forms",
    ["write writes writing written", "query queries queried", "class classes", "compact compaction", "map mapped"],
)
def test_forms_of_a_word_share_a_stem(forms):
    assert len({words.stem(form) for form in forms.split()}) == 1


def test_the_related_symbols_of_a_field_include_who_writes_the_one_it_overrides(project):
    code = project("""
        --- a.py
        class Base:
            size = 2
        class Box(Base):
            size = 3
        def grow(base: Base):
            base.size = 4
    """)
    assert "grow a.py:6 writes Box.size through Base.size" in code.text("explore", query="Box.size")
