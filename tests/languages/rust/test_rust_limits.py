"""Damaged, deep and wide code."""

import random

from support.graph import check, export

from bearings.facts.entries import Body
from bearings.facts.file_facts import Facts
from bearings.facts.kinds import CALLS, KIND_MASK
from bearings.languages.language import SourceFile
from bearings.languages.rust import Rust
from bearings.semantics.lookups import Lookups

UNTOUCHED = """\
struct Stack { items: Vec<u8> }
impl Stack {
    fn top(&self) -> Option<&u8> {
        self.items.last()
    }
}
EDITED
fn peek(stack: &Stack) {
    stack.top();
}
"""
BODY = """\
    let Stack { items } = Stack { items: vec![1, 2] };
    for (at, item) in items.iter().map(|item| item + 1).enumerate() {
        match <Stack as Default>::default().top() {
            Some(&top) if top > item => println!("{}", items[at]),
            _ => peek(&other?.await as &Stack),
        }
    }"""


def facts_of(text, path="lib.rs"):
    facts = Facts(0, path, text.count("\n") + 1)
    Rust().extract(SourceFile(path, text.encode(), "rust", {}), facts)
    return facts


def test_a_mutated_body_leaves_the_other_items_and_their_edges(tmp_path):
    chance = random.Random(0)
    for number in range(60):
        lines = BODY.split("\n")
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(lines))
            cut = chance.randrange(5, len(lines[at]) + 1)
            typed = chance.choice(["", "(", ")", "{", "[", "<", "::", ".", "|", "!", "$", "fn ", "impl ", "é"])
            lines[at] = lines[at][:cut] + typed + lines[at][cut + chance.randrange(6) :]
        edited = "fn edited() {\n" + "\n".join(lines) + "\n}"
        (tmp_path / f"m{number}.rs").write_text(UNTOUCHED.replace("EDITED", edited))
    rows = export(tmp_path)
    symbols = {(row["path"], row["name"]) for row in rows if row["kind"] == "symbol"}
    calls = {(row["path"], row["source"]["name"], row["target"]["name"]) for row in rows if row["kind"] == "calls"}
    for path in [f"m{number}.rs" for number in range(60)]:
        assert {(path, name) for name in ("Stack", "Stack::items", "Stack::top", "edited", "peek")} <= symbols
        assert (path, "peek", "Stack::top") in calls


DEEP = {
    "blocks": ("fn deep() {", "{", "", "}", "}"),
    "closures": ("fn deep() {", "a.b(|x| ", "1", ")", "}"),
    "types": ("type Deep = ", "Vec<", "u8", ">", ";"),
    "patterns": ("fn deep(", "&(", "x", ",)", ": u8) {}"),
    "modules": ("", "mod a {", "", "}", ""),
    "functions": ("", "fn a() {", "", "}", ""),
    "imports": ("use ", "a::{", "b", "}", ";"),
    "macros": ("fn deep() {", "m!(", "a()", ")", "}"),
    "tokens": ("fn deep() { m!(", "@a(", "b()", ")", ") }"),
}


def test_what_is_too_deep_is_reported_and_hides_only_itself(tmp_path):
    for name, (start, opening, middle, closing, end) in DEEP.items():
        deep = start + opening * 600 + middle + closing * 600 + end
        assert facts_of(deep).unparsed, name
        (tmp_path / f"{name}.rs").write_text(UNTOUCHED.replace("EDITED", deep))
    called = {row["path"] for row in export(tmp_path) if row["kind"] == "calls" and row["source"]["name"] == "peek"}
    assert called == {f"{name}.rs" for name in DEEP}


def test_long_chains_of_names_end(tmp_path):
    count = 400
    associated = " ".join(f"type A{at + 1} = (Self::A{at}, Self::A{at});" for at in range(count))
    check(
        tmp_path,
        f"""
        --- src/lib.rs
        fn a0() {{}}
        {" ".join(f"use a{at} as a{at + 1}; type T{at + 1} = (T{at}, T{at});" for at in range(count))}
        struct S;
        impl Tr for S {{ type A0 = u8; {associated} }}
        fn run(t: T{count}) {{ a{count}(); t.0.go(); }}
        fn last() {{ a9() }} // @calls a0
        """,
    )


def test_many_globs_still_bring_every_name(tmp_path):
    check(
        tmp_path,
        """\
--- Cargo.toml
package = { name = "app", edition = "2021" }
dependencies.tools = { package = "kit", path = "kit" }
--- kit/Cargo.toml
package.name = "kit"
--- kit/src/lib.rs
pub fn from_crate() {}
--- src/main.rs
"""
        + "".join(f"mod m{at} {{}} use m{at}::*;\n" for at in range(40))
        + """\
mod outer { mod inner { pub fn nested() {} } pub use self::inner::*; }
mod first { pub fn renamed() {} pub trait Tidy { fn tidy(&self) {} } impl Tidy for u8 {} }
use first as second;
enum Turn { Left(u8) }
use {outer::*, second::*, tools::*, Turn::*};
fn main() {
    nested(); renamed(); from_crate(); Left(1); 1u8.tidy(); // @calls nested, renamed, from_crate, Left, tidy
}
""",
    )


class Table(dict):
    def find(self, hashed, key):
        return tuple(self.get(key, ()))


def keys_used_by_a_wide_crate(count):
    texts = {f"m{at}.rs": f"use crate::*; pub fn f{at}() {{ f0(); crate::f{at}() }}" for at in range(count)}
    texts["lib.rs"] = "".join(f"mod m{at}; pub use m{at}::*;" for at in range(count))
    files, table = [facts_of(text, path) for path, text in texts.items()], Table()
    for facts in files:
        for key, entry in facts.entries:
            entry.key, entry.path = key, facts.path
            table.setdefault(key, []).append(entry)
    linker = Rust().linker(Lookups(table, 0, ["/project"]))
    linked = [linker.link(facts.path, Body(facts.shared.items, facts.sites.numbers)) for facts in files]
    assert sum(place & KIND_MASK == CALLS for file in linked for place in file.edges[2::3]) == 2 * count
    return sum(len(file.used) for file in linked)


def test_the_work_of_many_globs_grows_with_their_number():
    assert keys_used_by_a_wide_crate(400) <= 11 * keys_used_by_a_wide_crate(40)
