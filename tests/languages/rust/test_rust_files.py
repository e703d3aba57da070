"""Symbols, broken and unusual files, and edits."""

import random

import pytest
from support import parse_project, write_project
from support.graph import check, export, rows_of, symbols

from bearings.index.live import Index

PROJECT = """
    --- Cargo.toml
    [package]
    name = "app"
    edition = "2021"
    [dependencies]
    shapes = { path = "shapes" }
    --- src/main.rs
    mod draw;
    use shapes::*;
    fn main() {
        let mut all = vec![];
        all.push(Square::new());
        all.iter().for_each(|shape| draw::draw(shape.area()));
        println!("{}", all[0].scaled::<u8>(2).describe());
    }
    --- src/draw.rs
    use super::*;
    pub fn draw(area: Area) {
        match area.checked() { Some(Area(inner)) => inner.area(), None => main() }
    }
    --- shapes/Cargo.toml
    [package]
    name = "shapes"
    edition = "2021"
    --- shapes/src/lib.rs
    mod square;
    pub use square::*;
    pub struct Area(pub Square);
    impl Area { pub fn checked(&self) -> Option<&Self> { None } }
    pub trait Shape {
        type Scaled: Shape;
        fn area(&self) -> Area;
        fn describe(&self) { self.area(); }
    }
    --- shapes/src/square.rs
    pub use crate::*;
    #[derive(Clone)]
    pub struct Square;
    impl Square {
        pub fn new() -> Self { Square }
        pub fn scaled<T: Into<u8>>(&self, by: T) -> <Self as Shape>::Scaled { Self::new() }
    }
    impl Shape for Square {
        type Scaled = Square;
        fn area(&self) -> Area { Area(Square) }
    }
"""


def open_index(root):
    return Index(str(root.resolve()), watch=False, save=False, isolate=False)


def calls(rows):
    return {(row["source"]["name"], row["target"]["name"]) for row in rows if row["kind"] == "calls"}


def test_symbols(tmp_path):
    rows = symbols(
        tmp_path,
        """
        --- src/lib.rs
        /// A point.
        #[derive(Debug)]
        pub struct Point<T> {
            /** Across. */
            pub x: T,
        }
        enum Turn { Left }
        impl<T> Point<T> {
            pub fn norm(
                &self,
            ) -> T { fn inner() {} }
        }
        trait Shape { fn area(&self); }
        const LIMIT: usize = 3;
        type Grid = Vec<Point<u8>>;
        macro_rules! square { ($x:expr) => { $x * $x } }
        #[cfg(test)]
        mod tests {
            #[tokio::test]
            async fn works() {}
        }
        """,
    )
    found = {row["name"]: row for row in rows}
    assert {name: row["type"] for name, row in found.items()} == {
        "Point": "struct",
        "Point::x": "field",
        "Turn": "enum",
        "Turn::Left": "enumerator",
        "Point::norm": "method",
        "Point::norm::inner": "function",
        "Shape": "trait",
        "Shape::area": "method",
        "LIMIT": "variable",
        "Grid": "alias",
        "square": "macro",
        "tests": "module",
        "tests::works": "test",
    }
    point = found["Point"]
    assert (point["line"], point["end_line"], point["doc"]) == (2, 6, "A point.")
    assert point["signature"] == "pub struct Point<T>"
    assert found["Point::x"]["doc"] == "Across."
    assert found["LIMIT"]["signature"] == "const LIMIT: usize"


def test_namesakes_are_symbols_of_their_own(tmp_path):
    rows = symbols(
        tmp_path,
        """
        --- src/lib.rs
        struct S { get: u8 }
        impl S { fn get() {} }
        impl From<u8> for S { fn from(_: u8) -> S {} }
        impl From<u16> for S { fn from(_: u16) -> S {} }
        fn outer() { { fn get() {} } { fn get() {} } }
        """,
    )
    assert sorted(row["name"] for row in rows if "::" in row["name"]) == 2 * ["S::from"] + 2 * ["S::get"] + 2 * [
        "outer::get"
    ]


@pytest.mark.parametrize("typed", ["let x = self.", "helper(1, ", "if self.ready() {", "match x { Some(", '"open'])
def test_a_half_typed_line_keeps_the_rest(tmp_path, typed):
    rows = check(
        tmp_path,
        f"""
        --- src/lib.rs
        struct S;
        fn helper() {{}}
        impl S {{
            fn before(&self) {{
                self.after(); // @calls S::after
            }}
            fn edited(&self) {{
                {typed}
            }}
            fn after(&self) {{
                helper(); // @calls helper
            }}
        }}
        fn last() {{
            S.before(); // @calls S::before
        }}
        """,
    )
    names = {row["name"] for row in rows if row["kind"] == "symbol"}
    assert names >= {"S::before", "S::edited", "S::after", "last"}


def test_long_flat_code_is_read_whole(tmp_path):
    count = 3200  # More than the depth to which Python may recurse.
    check(
        tmp_path,
        f"""
        --- src/lib.rs
        struct S;
        impl S {{ fn with(self) -> S {{ self }} fn end(self) -> u8 {{ 0 }} }}
        fn run(n: u8) {{
            S{".with()" * count}.end(); // @calls S::with, S::end
            {"n + " * count} S.end(); // @calls S::end
            {"if n {} else " * count} {{ S.end() }} // @calls S::end
            let t = (S, S); {"let t = (t, t);" * 100} t.0.clone(); S.end(); // @calls S::end
        }}
        """,
    )


def test_cycles_end(tmp_path):
    check(
        tmp_path,
        """
        --- src/lib.rs
        #[path = "lib.rs"] mod again;
        use a as b; use b as a;
        type Loop = Vec<Loop>;
        trait Up<T>: Up<Vec<T>> + Down<(T, T)> {} trait Down<T>: Up<(T, T)> { fn down(&self); }
        struct Own;
        impl std::ops::Deref for Own { type Target = Own; }
        impl<T> Down<u8> for T where Box<T>: Down<u8> {}
        fn run<T: Up<u8>>(list: Loop, t: T) {
            a(); list[0].go(); Own.go(); // @calls none
            t.down(); // @calls Down::down
        }
        """,
    )


def test_a_broken_manifest_is_reported_and_keeps_what_precedes_the_mistake(tmp_path):
    root = write_project(tmp_path, PROJECT)
    whole = calls(export(root))
    with open(root / "Cargo.toml", "a") as manifest:
        manifest.write('half = { path = "\n')
    index = open_index(root)
    try:
        assert calls(rows_of(index.current())) == whole >= {("main", "Shape::describe"), ("draw", "Square::area")}
        assert [problem.path for problem in index.status().partly_parsed] == ["Cargo.toml"]
    finally:
        index.close()


def test_a_manifest_with_values_of_the_wrong_type(tmp_path):
    check(
        tmp_path,
        """
        --- Cargo.toml
        package = { name = "app", version = 1, workspace = [] }
        lib = 3
        bin = ["x"]
        target = { any = 1 }
        features = { default = [1, "default"] }
        dependencies = { odd = 7, worse = { path = 1, workspace = true } }
        --- src/lib.rs
        pub fn go() {}
        --- src/main.rs
        fn main() { odd::go(); worse::go(); app::go() } // @calls go
        """,
    )


@pytest.mark.parametrize("seed", range(3))
def test_any_edits_give_the_graph_of_a_fresh_build(tmp_path, seed):
    chance, originals = random.Random(seed), parse_project(PROJECT)
    root = write_project(tmp_path, PROJECT)
    index = open_index(root)
    graphs = set()
    try:
        for _ in range(20):
            name = chance.choice(sorted(originals))
            text = originals[name]
            lines, cut = text.splitlines(keepends=True), chance.randrange(len(text))
            lines.pop(chance.randrange(len(lines)))
            edited = chance.choice([text, text, text, "".join(lines), text[:cut] + text[cut + 3 :], text[:cut], None])
            if edited is None:
                (root / name).unlink(missing_ok=True)
            else:
                (root / name).write_text(edited)
            rows = rows_of(index.current())
            assert rows == export(root)
            assert not index.status().skipped
            graphs.add(frozenset(calls(rows)))
    finally:
        index.close()
    assert len(graphs) > 3
