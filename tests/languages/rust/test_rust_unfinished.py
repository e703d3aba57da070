"""An item that is still being typed leaves the others as they are."""

import pytest
from support.graph import check

PROJECT = """\
--- lib.rs
fn helper() {}
struct Job;
TOP
impl Job {
    fn first(&self) {
        let brackets = (")", '{', r#"
"}"#);
        helper() // @calls helper
    }
    INNER
    fn second(&self) { self.first() } // @calls Job::first
}
fn mistyped(job: Job) {
    job.first(); // @calls Job::first
    let = ;
}
fn last(job: Job) { job.second() } // @calls Job::second
"""


@pytest.mark.parametrize(
    ("top", "inner"),
    [
        ("use std::{fmt,", ""),
        ("impl<T: Display", ""),
        ("impl Display for", ""),
        ("impl<T> From<T> for \n\n// Next.", ""),
        ("#[derive(Clone,", ""),
        ("struct Open {\n    size: u8,", ""),
        ("impl Other {\n    fn other() {}", ""),
        ("fn open(size: u8 {\n    helper();\n}", ""),
        ("", "fn new(size: u8,"),
        ("", "pub fn"),
    ],
)
def test_the_items_after_an_unfinished_one(tmp_path, top, inner):
    rows = check(tmp_path, PROJECT.replace("TOP", top).replace("INNER", inner))
    assert {"Job::first", "Job::second", "mistyped", "last"} <= {row.get("name") for row in rows}
