"""The editors change what is asked, and leave every other byte."""

import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bearings.hosts.documents import jsonc, toml, yaml_list
from bearings.hosts.documents.editor import rewrite

OURS = {"command": "/my tools/é", "args": ["a"]}

JSON_LAYOUTS = [
    "{}\n",
    '{"theme": "dark"}',
    '{\n\t"theme": "dark"\n}\n',
    '// head\n{\n    "theme": "dark" // why\n    /* last */\n}\n// tail\n',
    '{\n  "url": "http://x/*y*/", /* a */ // b\n  "list": [1, 2,],\n}\n',
    "{ // nothing yet\n}\n",
    '{\r\n  "mixed": "line ends"\r\n}\n',
    '{\n  "big": 1e400, "id": 12345678901234567890, "escaped": "\\u00e9\\ud800"\n}',
]
TOML_LAYOUTS = [
    "",
    'model = "o"  # why\n',
    '[servers.other]\ncommand = "x"\n\n# About profiles.\n[profiles.a]\nmodel = "o"\n',
    '[servers.a]\ncommand = "x"\n\n[tui]\nx = 1\n\n[servers.b]\ncommand = "y"\n',
    'servers.other.command = "x"\n\n[tui]\nx = 1\n',
    'servers = { other = { command = "x" } }\n',
]
YAML_LAYOUTS = [
    "# head\n[]\n",
    "# head\n- id: a  # why\n  config:\n    mode: !!js process.env.MODE ?? 'x'\n# tail\n",
    "---\n  - {id: a, disabled: true}\n  -\n    id: b\n    text: |\n      - not an item\n",
]


@pytest.mark.parametrize("text", JSON_LAYOUTS)
def test_json_entry_comes_and_goes_without_a_trace(text):
    data = jsonc.parse(text)
    added = rewrite(jsonc, text, data | {"servers": {"ours": OURS}})
    assert jsonc.parse(added)["servers"] == {"ours": OURS}
    assert rewrite(jsonc, added, data) == text


def test_json_comments_stay_with_their_neighbours():
    text = "[\n  1, // one\n  2, // two\n  3 // three\n]"
    assert rewrite(jsonc, text, [1, 2, 3, 4]) == "[\n  1, // one\n  2, // two\n  3, // three\n  4\n]"
    assert rewrite(jsonc, text, [1, 2]) == "[\n  1, // one\n  2 // two\n  // three\n]"
    assert rewrite(jsonc, text, [1, 5, 3]) == text.replace("2,", "5,")


@pytest.mark.parametrize("text", TOML_LAYOUTS)
def test_toml_entry_comes_and_goes_without_a_trace(text):
    data = toml.parse(text)
    added = rewrite(toml, text, data | {"servers": data.get("servers", {}) | {"ours": OURS | {"env": {"A": "b"}}}})
    assert toml.parse(added)["servers"]["ours"]["env"] == {"A": "b"}
    assert rewrite(toml, added, data).replace(" ", "") == text.replace(" ", "")


def test_toml_comment_above_the_next_table_outlives_ours():
    text = '[servers.ours]\ncommand = "x"\n\n[servers.ours.env]\nA = "b"\n\n# Mine.\n[tui]\nx = 1\n\n# End.\n'
    assert rewrite(toml, text, {"tui": {"x": 1}}) == "# Mine.\n[tui]\nx = 1\n\n# End.\n"


@pytest.mark.parametrize("text", YAML_LAYOUTS)
def test_yaml_row_comes_changes_and_goes_without_a_trace(text):
    data = yaml_list.parse(text)
    added = rewrite(yaml_list, text, [*data, {"insert": [{"id": "ours", "config": {"path": "a: #b"}}]}])
    changed = rewrite(yaml_list, added, [*data, {"insert": [{"id": "ours", "config": {"path": "c", "more": "d"}}]}])
    assert yaml_list.parse(changed)[-1]["insert"][0]["config"] == {"path": "c", "more": "d"}
    assert rewrite(yaml_list, changed, data) == text


def test_yaml_comments_inside_our_row_outlive_a_change_of_its_keys():
    text = "- insert:\n    - id: ours\n      config:\n        path: a\n        # Mine.\n        cap: 5  # Low.\n"
    (row,) = yaml_list.parse(text)[0]["insert"]
    added = rewrite(yaml_list, text, [{"insert": [row | {"config": row["config"] | {"more": "b"}}]}])
    assert added == text + '        more: "b"\n'
    assert rewrite(yaml_list, added, yaml_list.parse(text)) == text


def test_yaml_row_leaves_a_list_that_it_shares_with_the_users():
    mine = "- insert:\n    # Mine.\n    - id: mine\n      on: !!js x\n"
    assert rewrite(yaml_list, mine + "    - id: ours\n      name: b\n", yaml_list.parse(mine)) == mine


@pytest.mark.parametrize(
    ("editor", "text"),
    [
        (jsonc, '{"a": 1'),
        (jsonc, '{"a": 1} x'),
        (jsonc, "{'a': 1}"),
        (jsonc, '{"a": 1 "b": 2}'),
        (jsonc, "{} /* open"),
        (jsonc, "[" * 100_000),
        (toml, "a = "),
        (yaml_list, "key: value"),
        (yaml_list, "- [unclosed"),
        (yaml_list, "- &a [x, x]\n" + "".join(f"- &{'a' * (n + 1)} [*{'a' * n}, *{'a' * n}]\n" for n in range(1, 40))),
    ],
    ids=range(10),
)
def test_broken_text_is_refused(editor, text):
    with pytest.raises(ValueError, match=r"."):
        editor.parse(text)


keys = st.sampled_from(["a", "b", "c//", 'd"'])
values = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | st.text(",]}/*é\n", max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(keys, inner),
    max_leaves=10,
)
documents = st.dictionaries(keys, values)


@settings(max_examples=150)
@given(documents, documents, st.sampled_from([None, 2, "\t"]))
def test_any_json_becomes_any_other_and_keeps_its_outer_comments(old, new, indent):
    edited = rewrite(jsonc, f"// head\n{json.dumps(old, indent=indent)}\n// tail", new)
    assert json.loads(edited.removeprefix("// head\n").removesuffix("\n// tail")) == new


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*'{}[],:"\n/*\\ 1', '"a"', "null", "//", "/*", "*/"]), max_size=14).map("".join))
def test_json_parser_agrees_with_the_standard_one_or_refuses_cleanly(text):
    try:
        expected = json.loads(text)
    except ValueError:
        with contextlib.suppress(ValueError):
            jsonc.parse(text)
    else:
        assert jsonc.parse(text) == expected


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ("", "# About it.\n[tui]\nx = 1\n"),
        ("#:schema x\n", "[tui]\n"),
        ('model = "o"\n', "\n# About it.\n# More.\n[tui]\n"),
        ("# My file.\nlist = [\n  [1],\n]\n", "\n# About it.\n[tui]\n"),
    ],
)
def test_toml_top_key_does_not_part_a_table_from_its_comment(above, below):
    data = toml.parse(above + below)
    added = rewrite(toml, above + below, data | {"ours": 1})
    assert added == f"{above}ours = 1\n{below}"
    assert rewrite(toml, added, data) == above + below
