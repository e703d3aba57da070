import ast
import inspect
import random
from collections import defaultdict
from pathlib import Path

import pytest
from support import parse_project, write_project
from support.graph import check, export, rows_of, symbols

from bearings.answers.export import export_lines
from bearings.facts.file_facts import Facts
from bearings.facts.kinds import CALLS, TEST
from bearings.index.live import Index
from bearings.languages.language import SourceFile
from bearings.languages.python import Python

SYNTAX = """
from . import a as b, c
from ...x.y import *
import a.b as c, d.e
@d.e(1)
class A(B, metaclass=M, **options):
    "doc"; x: a.B[int] | None = 3
    async def f(self, a, /, b: int, c=1, *d: "int", e: str = 2, **k) -> Optional[List[X]]:
        a, (b, *c), [] = d = [one(i) async for i in z if q if r for j, in w]
        with (a as b, c() as (d, e),): pass
        with (a, b) as c, d as e.f[0]: pass
        try: pass
        except* (A, B) as e: raise two() from e
        finally: del a[1:2, ::3], b.c
        match a, b:
            case A(1, y=b) | B() as c if three(): pass
            case [a, *r], (-1 | 1 + 2j | None | "s" "t" | m.C): pass
            case {"a": b, **r}: pass
        match = type = four(match)[0]
        match(type(x)).y = 1.e5 + .5 ** -1e-3 + 0x1f
        print(f"{five(b)!r:{c}}", rb'\\'', *x, **y, k=lambda q=1, *r: (z := 3))
        x: int = a if not b else await c if d is not e else (yield)
        x //= \\
            six(
        1)
        while x: break
        else: return *a . b(), {1: 2, **c}, {*d}, {k: v for k, v in e}, ..., \'\'\'
        seven()\'\'\'
        größe = eight()
"""


def facts_of(text, path="module.py"):
    facts = Facts(0, path, text.count("\n"))
    Python().extract(SourceFile(path, text.encode(), "python", {}), facts)
    return facts


def call_lines(facts):
    return {site.line for site in facts.sites.take(0) if site.kind == CALLS}


@pytest.mark.parametrize(
    "module", [None, ast, inspect, random, pytest.importorskip("typing"), pytest.importorskip("enum")]
)
def test_it_agrees_with_the_compiler(module):
    text = Path(module.__file__).read_text() if module else SYNTAX
    facts, nodes = facts_of(text), list(ast.walk(ast.parse(text)))
    assert facts.unparsed == []
    blocks = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)]
    wanted = {(node.name, (node.decorator_list or [node])[0].lineno, node.end_lineno) for node in blocks}
    others = ("file", "variable", "field", "enumerator")
    assert {
        (found.name, found.line, found.end_line) for found in facts.definitions if found.kind not in others
    } == wanted
    own = {node.name for node in blocks if node.col_offset == 0} | {
        "one",
        "two",
        "three",
        "four",
        "five",
        "six",
        "eight",
    }
    calls = [node.func for node in nodes if isinstance(node, ast.Call)]
    assert {callee.lineno for callee in calls if getattr(callee, "id", "") in own} <= call_lines(facts)


def test_syntax_newer_than_the_interpreter():
    facts = facts_of('type A[T] = list[T]\ndef f[T: int = bool, *U](): g(f"{h("}")}", t"{\n i()}")\n')
    assert (facts.unparsed, call_lines(facts)) == ([], {2, 3})


def test_symbols(tmp_path):
    rows = symbols(
        tmp_path,
        '''
        --- shop.py
        LIMIT = 3
        @decorated
        class Cart(Base):  # A remark.
            """Holds items.

            And sums them.
            """
            def __init__(self):
                self.items = []
            async def add(
                self,
                item: "Item" = None,  # Why.
                *rest, count=1,
            ) -> dict[str, int]:
                r'Adds one.'
                local = 1

            # Not part of it.
        class Size(Enum):
            BIG = 1
    ''',
    )
    assert sorted((row["line"], row["end_line"], row["type"], row["name"], row["signature"]) for row in rows) == [
        (1, 1, "variable", "LIMIT", "LIMIT = 3"),
        (2, 16, "class", "Cart", "class Cart(Base)"),
        (8, 9, "constructor", "Cart.__init__", "def __init__(self)"),
        (9, 9, "field", "Cart.items", "self.items = []"),
        (10, 16, "method", "Cart.add", 'async def add(self, item: "Item" = None, *rest, count=1) -> dict[str, int]'),
        (19, 20, "enum", "Size", "class Size(Enum)"),
        (20, 20, "enumerator", "Size.BIG", "BIG = 1"),
    ]
    docs = {row["name"]: " ".join(row["doc"].split()) for row in rows if row.get("doc")}
    assert docs == {"Cart": "Holds items. And sums them.", "Cart.add": "Adds one."}


def test_test_cases_are_flagged_anywhere():
    facts = facts_of("def test_connection(): ...\nclass Checks(unittest.TestCase):\n  def test_it(self): ...\n")
    assert [found.name for found in facts.definitions if found.flags & TEST] == ["Checks", "test_it"]


@pytest.mark.parametrize(
    "line",
    [
        "helper(1,",
        "x = [{(",
        "self.",
        'x = "open',
        "if x ==:",
        "x = ))",
        "def",
        "def half(a, ",
        "class (",
        "for x in",
        "@",
        "$",
    ],
)
def test_a_broken_line_loses_nothing_else(tmp_path, line):
    project = f"""
        --- edit.py
        def helper(): ...
        class Editor:
            def typing(self):
                helper()  # @calls helper
                {line}
                self.later()  # @calls Editor.later
            def later(self):
                last()  # @calls last
        def last(): ...
    """
    check(tmp_path, project)
    assert facts_of(parse_project(project)["edit.py"]).unparsed[0] == (5, 5)


def test_a_broken_header_keeps_its_body(tmp_path):
    check(
        tmp_path,
        """
        --- edit.py
        def helper(): ...
        def unclosed(a, b:
            helper()  # @calls helper
        class Bare
            def method(self)
                unclosed()  # @calls unclosed
        Bare().method()  # @calls Bare, Bare.method
    """,
    )


def test_long_chains_are_ordinary_code(tmp_path):
    count = 3000
    lines = ["class B:", " def m(self): return self", " def end(self): ...", "def use(x, b: B):"]
    lines += [" b" + ".m()" * count + ".end()  # @calls B.m, B.end"]
    lines += [
        " " + "x + " * count + "b.end()  # @calls B.end",
        " " + "x if x else " * count + "b.end()  # @calls B.end",
    ]
    lines += [" if x: pass", *[" elif x == 1: x = 2"] * count, " else: b.end()  # @calls B.end"]
    lines += [*[" b = b.m()"] * count, " b.end()  # @calls B.end", " return b"]
    check(tmp_path, "--- long.py\n" + "\n".join(lines) + "\n")


DEEP = 5000


@pytest.mark.parametrize(
    "line",
    [
        *[f"x = {opening * DEEP}1{closing * DEEP}" for opening, closing in [("(", ")"), ("f(", ")"), ("a[", "]")]],
        *[f"x = {prefix * DEEP}1" for prefix in ["-", "not ", "lambda: ", "await ", "*"]],
        f"x = {'[a for a in ' * DEEP}b{']' * DEEP}",
        f"x = {'[a for a in b if isinstance(a, ' * DEEP}b{')]' * DEEP}",
        f"x = {'a.' * DEEP}b",
        f"x: {'list[' * DEEP}int{']' * DEEP}",
        f"x: '{'(' * DEEP}int{')' * DEEP}'",
        f"for {'(' * DEEP}a{',)' * DEEP} in b: pass",
        f"match a:\n case {'[' * DEEP}{']' * DEEP}: pass",
    ],
    ids=lambda line: line[:12],
)
def test_nesting_past_the_limit_loses_one_line(line):
    facts = facts_of(f"{line}\ndef after(): ...\n")
    last = line.count("\n") + 1
    assert (facts.unparsed, facts.definitions[-1].name) == ([(last, last)], "after")


@pytest.mark.parametrize("header", ["if a:", "def f():", "class C:", "for a in b:"])
def test_blocks_nest_as_deep_as_python_allows_and_then_are_refused(header):
    def nested(depth):
        return facts_of("".join(f"{' ' * level}{header}\n" for level in range(depth)) + " " * depth + "g()\nh()\n")

    allowed, refused = nested(99), nested(1200)
    assert (allowed.unparsed, call_lines(allowed)) == ([], {100, 101})
    assert refused.unparsed
    assert 1202 in call_lines(refused)


BEFORE_DAMAGE = """
def first(): ...
class Early:
    def method(self):
        return first()
"""
AFTER_DAMAGE = """
def last():
    Early().method()
class Late(Early):
    def method(self):
        last()
"""


def test_mutated_source_spares_the_code_around_it(tmp_path):
    generator = random.Random(0)
    # An unclosed triple quote is the one mistake that reaches beyond its statement.
    words = SYNTAX.replace("'''", "'").replace("(", " ( ").replace(")", " ) ").split(" ")
    for number in range(200):
        mutated = list(words)
        for _ in range(generator.randint(1, 12)):
            at = generator.randrange(len(mutated))
            mutated[at : at + generator.randint(0, 2)] = generator.choices(words, k=generator.randint(0, 2))
        (tmp_path / f"m{number}.py").write_text(f"{BEFORE_DAMAGE}{' '.join(mutated)}\n{AFTER_DAMAGE}")
    (tmp_path / "clean.py").write_text(BEFORE_DAMAGE + AFTER_DAMAGE)
    graphs = defaultdict(set)
    for row in export(tmp_path):
        if "target" in row:
            graphs[row["path"]].add((row["source"]["name"], row["kind"], row["target"]["name"]))
        elif row["type"] != "file":
            graphs[row["path"]].add((row["name"], row["type"], row["end_line"] - row["line"]))
    clean = graphs.pop("clean.py")
    assert (len(clean), len(graphs)) == (12, 200)
    assert {path: clean - graph for path, graph in graphs.items() if not clean <= graph} == {}


def test_each_target_of_del_is_deleted(tmp_path):
    check(
        tmp_path,
        """
        --- a.py
        class Table:
            def __getitem__(self, key): ...
            def __delitem__(self, key): ...
            @property
            def key(self): ...
        def use(table: Table, unknown):
            del table[1], table[2]  # @calls Table.__delitem__
            del unknown[table.key]  # @calls Table.key
        """,
    )


def test_editing_a_body_changes_no_entry():
    before, after = (
        facts_of(f"class A:\n def f(self) -> int:\n  {body}\n") for body in ("pass", "g(1)\n\n  return h()")
    )
    assert repr(before.entries) == repr(after.entries)


VERSIONS = {
    "pyproject.toml": ["", '[tool.pytest.ini_options]\npythonpath = ["code"]\n', "[broken"],
    "code/extra.py": ["def more(): ...\n"],
    "pkg/__init__.py": ["", "from .core import *\n", "from .other import make\n"],
    "pkg/core.py": [
        "class A:\n def run(self): ...\ndef make(): return A()\n",
        "from .other import B\nclass A(B): ...\ndef make(): return A()\n",
        "__all__ = []\nfrom .other import make\n",
    ],
    "pkg/core.pyi": ["from .other import B\ndef make() -> B: ...\n"],
    "pkg/other.py": [
        "class B:\n def run(self): ...\n @property\n def p(self): ...\n @p.setter\n def p(self, v): ...\n",
        "from .core import A\nclass B(A):\n def run(self): ...\ndef make(): return B(\n",
        "from . import core\ndef make(): return core.make()\n",
    ],
    "json.py": ["def loads(): ...\n"],
    "main.py": [
        "import extra, json, pkg\nextra.more()\njson.loads()\npkg.make().run()\n",
        "from pkg.core import make\nx = make()\nx.run()\nx.p = x.p\n",
    ],
}


@pytest.mark.parametrize("seed", range(2))
def test_edits_give_the_same_graph_as_a_fresh_build(tmp_path, seed):
    generator = random.Random(seed)
    root = write_project(
        tmp_path.resolve() / "project", "".join(f"--- {p}\n{texts[0]}" for p, texts in VERSIONS.items())
    )
    index = Index(str(root), watch=False, save=False, isolate=False)
    seen = set()
    try:
        for _ in range(30):
            path = generator.choice(list(VERSIONS))
            text = generator.choice([*VERSIONS[path], None])
            (root / path).unlink(missing_ok=True)
            if text is not None:
                (root / path).write_text(text)
            view = index.current()
            assert rows_of(view) == export(root)
            seen.add(b"".join(export_lines(view)))
    finally:
        index.close()
    assert len(seen) > 10


def test_fields_with_escapes_comments_and_nested_braces(tmp_path):
    check(
        tmp_path,
        r"""
        --- a.py
        def f(*a): ...
        def g(): ...
        a = f"{f({'a': {'b': {g()}}})}"  # @calls f, g
        a = f"{f("\"")} {f('\'')} {g()}"  # @calls f, g
        a = f"{a:#x} {a:#{f()}} {{f()}} {{{g()}}}"  # @calls f, g
        a = f"{g()  # it's a comment @calls g
        }"
        """,
    )


def test_an_unclosed_string_of_doubled_braces_ends(tmp_path):
    """With two ways to read each pair, this would never finish."""
    check(tmp_path, '--- a.py\ndef g(): ...\na = f"' + "{{a}} " * 200 + "\ng()  # @calls g\n")


def test_escapes_operators_and_form_feeds_in_symbols(tmp_path):
    project = '--- a.py\ndef f(a=2**3,\n  b=8 * -1, *c):\n    """\\\n    Say \\"hi\\"."""\n'
    project += '\fdef g():\n    r"""\\\\d"""\n'
    assert [(row["name"], row["signature"], row["doc"]) for row in symbols(tmp_path, project)] == [
        ("f", "def f(a=2 ** 3, b=8 * -1, *c)", 'Say "hi".'),
        ("g", "def g()", "\\\\d"),
    ]


def test_a_keyword_may_follow_a_number(tmp_path):
    text = "x = [1if f()else 2.5e-3for a in (0x1F,.5or f(), 1..real, 1_0j)if 0b1and f()]\n"
    assert facts_of(text).unparsed == []
    check(tmp_path, "--- a.py\ndef f(): ...\nx = 1if f() else 2  # @calls f\n")


def test_long_strings_nest(tmp_path):
    project = '--- a.py\ndef f(a): ...\ndef g(): ...\nx = f"""{f("""}\ng()""")} "g()" {f"""{g()}"""}"""  # @calls g\n'
    check(tmp_path, project + "f(1)  # @calls f\n")
    assert facts_of(parse_project(project)["a.py"]).unparsed == []


def test_a_declared_encoding_is_read(tmp_path):
    """In Shift JIS the second byte of this character is a backslash."""
    source = '#!/bin/python\n# coding: shift_jis\ndef f(*a):\n    "表"\nf("表", f())\n'
    (tmp_path / "a.py").write_bytes(source.encode("shift_jis"))
    (tmp_path / "b.py").write_bytes("# coding: nonsense\ndef g():\n    'é'\n".encode())
    rows = export(tmp_path)
    assert [row["doc"] for row in rows if row.get("type") == "function"] == ["表", "é"]
    assert [row["line"] for row in rows if row["kind"] == "calls"] == [5]


@pytest.mark.parametrize("step", ["x, x", "[x.pop]", "Pair(x, x)", "Pair[x, x]", "zip(x, x)"])
def test_a_type_that_grows_at_every_line_is_cut_short(tmp_path, step):
    lines = ["class Pair[A, B]:", " def __init__(self, a: A, b: B): ...", " def end(self): ...", "def use(x: Pair, y):"]
    lines += [f" x = {step}; (x or y).end; x.end()"] * 300
    check(tmp_path, "--- a.py\n" + "\n".join(lines) + "\n Pair(x, x).end()  # @calls Pair.__init__, Pair.end\n")
