"""In these texts, each `!` is an error, and those that an edit introduced are followed by `new`."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bearings.diagnostics.compare import MAX_DIFFED_LINES, Snapshot, compare
from bearings.diagnostics.records import Diagnostic, Position, Range


def snapshot(marked, message="wrong"):
    text = marked.replace("new", "")
    found = [
        Diagnostic(
            path="a",
            range=Range(start := Position(number, mark.start() + 1), start),
            severity="error",
            code=None,
            message=message,
            source="test",
        )
        for number, line in enumerate(text.split("\n"), 1)
        for mark in re.finditer("!", line)
    ]
    return Snapshot(text, tuple(found))


@pytest.mark.parametrize(
    ("before", "after", "fixed"),
    [
        ("a\nb!", "x\ny\na\nb!", 0),
        ("a\nb!", "a\n    b!", 0),
        ("a\nf(1)!\nc", "a\nf(2)!\nc", 0),
        ("a!\nb\nc\nd\ne", "b\nc\nd\ne\na!", 0),
        ("a\nb!\nc", "b!new\na\nb!\nc", 0),
        ("a!\nb\nc\nd", "a\nb\nc\nd!new", 1),
        ("a!", "a! b!new", 0),
        ("a!\nb!", "b!", 1),
    ],
)
def test_what_is_new(before, after, fixed):
    new, gone = compare(snapshot(before), snapshot(after))
    expected = [number for number, line in enumerate(after.split("\n"), 1) if "new" in line]
    assert ([each.range.start.line for each in new], len(gone)) == (expected, fixed)


def test_a_line_number_inside_a_message_may_move_too():
    assert compare(snapshot("a!", "see line 3"), snapshot("\na!", "see line 4")) == ([], [])
    assert len(compare(snapshot("a!", "takes 3"), snapshot("a!", "takes 4"))[0]) == 1


def test_an_old_error_is_not_new_because_it_names_something_that_was_renamed():
    assert compare(snapshot("def one\nx!", "in one"), snapshot("def two\nx!", "in two")) == ([], [])
    assert len(compare(snapshot("f(one)!", "no one"), snapshot("f(two)!", "no two"))[0]) == 1


def test_a_rewrite_too_long_to_diff_still_pairs_by_text():
    lines = [f"line {n}" + "!" * (n % 500 == 0) for n in range(2 * MAX_DIFFED_LINES)]
    new, fixed = compare(snapshot("\n".join(lines)), snapshot("\n".join(["extra!", *reversed(lines)])))
    assert ([each.range.start.line for each in new], fixed) == ([1], [])


@given(st.lists(st.sampled_from(["a", "b!", "", "c! d!"]), max_size=12), st.data())
def test_adding_clean_lines_and_shuffling_is_no_news(lines, data):
    after = data.draw(st.permutations([*lines, "x", "a"]))
    assert compare(snapshot("\n".join(lines)), snapshot("\n".join(after))) == ([], [])
