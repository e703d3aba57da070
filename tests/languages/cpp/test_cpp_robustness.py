import random

import pytest
from support import write_project
from support.graph import check, export, rows_of

from bearings.facts.file_facts import Facts
from bearings.index.live import Index
from bearings.languages.cpp import Cpp
from bearings.languages.cpp.syntax.source import split_tokens
from bearings.languages.language import SourceFile

SAMPLE = """
#define API __attribute__((used))
#define OPEN(name) namespace name {
#define CLOSE }
#define CALL(f, ...) do { struct L { void g() { f##_x(#f, __VA_ARGS__); } } l; } while (0)
OPEN(a) using namespace b::c; namespace d = b; using b::e; extern "C" { typedef struct { int x : 3; } P, (*Q)(int); }
template <class T, int N = (1 > 2), class... R> requires (N > 0) class API Box<T*> final : public Base<T>::In, Other {
 public: enum class E : int { x = 1, y }; friend bool operator<(Box a, Box b) { return a.v[0] < b.v[1]; }
  Box() : Base(1), v{2} {} ~Box() = default; operator T*() const; using Base::Base; struct Rep; union { int u; };
#if A
  auto f(int a = g<1>(2), ...) const -> decltype(a) {
#else
  virtual void f(void (Box::*m)(), T&& t) override try {
#endif
    for (auto& [k, v] : m) if (auto p = new (q) T[3]; p && k < 2 || v > (3)) p->template g<int>(R"x(")x", 'c');
    auto l = [&, c = *this]<class U>(U u) mutable -> int { return (int)u ? sizeof...(R) : static_cast<T*>(u)->~T(); };
    switch (a) { case E::x: goto out; default: CALL(h, { .a = 1, [2] = &h }); } using V = std::vector<T>; V w(1, 2);
    extern int z(int); std::make_unique<Box>(l(w[0] + 1 << 2)); return a ?: throw ::delete[] p;
  }
};
struct Box::Rep { Q_OBJECT signals: void s(); }; int Box::n = 1; TEST_F(A, B) { x.y(); } int k(a) char *a; { } CLOSE
"""


def mutated(generator, sample=SAMPLE):
    lines = [split_tokens(line) if line[:1] != "#" else [line] for line in sample.split("\n")]
    vocabulary = [token for line in lines for token in line if token[0] != "#"]
    for _ in range(generator.choice((1, 3, 10, 40))):
        line = generator.choice(lines)
        at = generator.randrange(len(line) + 1)
        line[at : at + generator.choice((0, 1, 1, 5, 99))] = generator.choices(vocabulary, k=generator.randrange(3))
    text = "\n".join(map(" ".join, lines))
    return text[: generator.randrange(len(text))] if generator.random() < 0.3 else text


def extract(text, dialect="cpp"):
    data, language = text.encode(), Cpp()
    facts = Facts(0, "a.cc", text.count("\n") + 1)
    language.extract(SourceFile("a.cc", data, dialect, language.classify(language.survey(data), [])), facts)
    return facts


@pytest.mark.parametrize("dialect", ["c", "cpp"])
def test_mutated_source_gives_sound_facts(dialect):
    generator = random.Random(dialect)
    for _ in range(150):
        text = mutated(generator)
        facts = extract(text, dialect)
        lines = text.count("\n") + 1
        assert all(1 <= item.line <= item.end_line <= lines for item in facts.definitions), text
        assert {site.source for site in facts.sites.take(0)} <= {item.id for item in facts.definitions}, text


BODY = """
for (auto& [k, v] : m) if (auto p = new (q) T[3]; p && k < 2 || v > (3)) p->template g<int>(k);
auto l = [&, c = *this](U u) mutable -> int { return (int)u ? sizeof(R) : static_cast<T*>(u)->~T(); };
switch (a) { case E::x: goto out; default: h({ .a = 1, [2] = &h }); } using V = std::vector<T>; V w(1, 2);
"""


def test_code_beside_mutated_source_keeps_its_symbols_and_edges(tmp_path):
    generator = random.Random(1)
    files = []
    for number in range(60):
        body = mutated(generator, BODY).replace("\n", "\n  ")
        files.append(f"""--- f{number}.{"cc" if number % 8 else "h"}
struct Kept{number} {{ int run(); }};
int before{number}(Kept{number}* kept) {{ return kept->run(); }} // @calls Kept{number}::run
void broken{number}() {{
  {body} ;
}}
int after{number}(Kept{number}* kept) {{ return before{number}(kept); }} // @calls before{number}
--- g{number}.{"cc" if number % 8 else "h"}
int first{number}() {{ return before{number}(0); }} // @calls before{number}
{mutated(generator)}
""")
    names = {row["name"] for row in check(tmp_path, "".join(files)) if row["kind"] == "symbol"}
    assert {f"{name}{number}" for name in ("before", "broken", "after", "first") for number in range(60)} <= names


@pytest.mark.parametrize(
    "body",
    [
        "int x = " + "f() + " * 3000 + "f();",
        "if (a) {} " + "else if (f()) {} " * 3000,
        "B().next()" + ".next()" * 3000 + "; f();",
        "int table[] = {" + "1, a < b, " * 3000 + "f()};",
        "x = " + "a ? 1 : " * 3000 + "f();",
        "{" * 3000 + "f();" + "}" * 3000,
    ],
    ids=["sum", "ladder", "builder", "table", "choices", "blocks"],
)
def test_long_flat_code_loses_nothing(tmp_path, body):
    rows = check(
        tmp_path, f"--- a.cc\nint f(); struct B {{ B& next(); }};\nvoid g() {{ {body} }}\nint h = f(); // @calls f\n"
    )
    assert any(row["kind"] == "calls" and (row["line"], row["target"]["name"]) == (2, "f") for row in rows)


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        *[("f(", ")"), ("*", ""), ("(int)", ""), ("[]{ return ", "; }"), ("a ? ", " : 1"), ("a.*", ""), ("{", "}")],
        *[("decltype(", ")"), ("struct A { void f() { ", "} };"), ("sizeof ", ""), ("(((", ").a.b.c.d.e.f.g))")],
    ],
)
def test_deep_nesting_costs_one_function(opening, closing):
    facts = extract(f"void deep() {{ x = {opening * 3000} x {closing * 3000}; }}\nvoid after() {{}}\n")
    assert (facts.definitions[1].name, facts.definitions[-1].name) == ("deep", "after")
    assert facts.unparsed == [(1, 1)]


@pytest.mark.parametrize(
    "declaration",
    [
        "namespace a { " * 3000 + "}" * 3000,
        "struct A { " * 3000 + "};" * 3000,
        "template <class T> " * 300 + "void t();",
        "int " + "(*" * 3000 + "p" + ")" * 3000 + ";",
        "A<" * 120 + "int" + ">::b::c" * 120 + " v;",
        "int v = " + "make_unique<decltype(" * 24 + "1" + ")>()" * 24 + ";",
        "A<f(" * 30 + "1" + ")>" * 30 + " v;",
        "#define M " + "f(" * 3000 + ")" * 3000,
        "void l() { using T0 = int; " + "".join(f"using T{n + 1} = P<T{n}, T{n}>; " for n in range(99)) + "T99 v; }",
    ],
    ids=[
        "namespaces",
        "classes",
        "templates",
        "declarators",
        "arguments",
        "factories",
        "constants",
        "macro",
        "aliases",
    ],
)
def test_a_deep_declaration_costs_nothing_else(tmp_path, declaration):
    check(tmp_path, f"--- a.cc\nint f();\n{declaration}\nint after() {{ return f(); }} // @calls f\n")


VERSIONS = {
    "config.h": ["#define NS app\n#define API\n", "#define NS other\n", ""],
    "base.h": [
        "namespace NS { struct API Base { virtual void run(int); Base* next; }; void start(int); }\n",
        "namespace NS { struct Base { virtual void run(long); void stop(); }; void start(int, int = 0); }\n",
        "namespace app { struct Other { void run(int); }; using Base = Other; }\n",
    ],
    "sub/base.h": ["namespace app { struct Base { void run(int); }; inline void start(double) {} }\n", ""],
    "job.h": [
        '#include "base.h"\nnamespace app { struct Job : Base { void run(int); struct Rep; Rep* rep; }; }\n',
        '#include "sub/base.h"\nnamespace app { class Impl; struct Job { Impl* rep; }; }\nusing namespace app;\n',
    ],
    "job.cc": [
        '#include "job.h"\nusing namespace app;\nstruct Job::Rep { void go(); };\nvoid Job::run(int) { rep->go(); }\n',
        '#include "job.h"\nnamespace app { struct Impl { void go(); }; void start(int) {} }\n',
        "namespace app { static void start(int) {} void Base::run(int) { start(1); next->run(1); } }\n",
    ],
    "main.cc": [
        '#include "job.h"\nint main() { app::Job job; job.run(1); job.rep->go(); app::start(1); job.stop(); }\n',
        '#include "job.cc"\nvoid use(Job& job) { start(1); job.next->run(2); }\n',
    ],
}


@pytest.mark.parametrize("seed", range(2))
def test_edits_give_the_graph_of_a_fresh_build(tmp_path, seed):
    generator = random.Random(seed)
    root = write_project(tmp_path, "".join(f"--- {path}\n{texts[0]}" for path, texts in VERSIONS.items())).resolve()
    index = Index(str(root), watch=False, save=False, isolate=False)
    try:
        assert any(row["kind"] == "calls" for row in rows_of(index.current()))
        for _ in range(30):
            path = generator.choice(list(VERSIONS))
            if generator.random() < 0.15:
                (root / path).unlink(missing_ok=True)
            else:
                (root / path).write_text(generator.choice(VERSIONS[path]))
            assert rows_of(index.current()) == export(root)
    finally:
        index.close()
