import json

import pytest
from support import graph

LIBRARY = "--- study.py\ndef load():\n    pass\ndef unused():\n    pass\n"
CELLS = [
    ("markdown", "def prose(): unused()"),
    ("code", "%matplotlib inline\n!pip install \\\n  unused(\nfrom study import load\nfiles = !ls (\nload?"),
    ("code", "%%bash\nunused() { echo; }"),
    ("code", '%%time\ndef clean(rows):\n    """Größe"""\n    if rows:\n        !echo\n    return (1\n% load())'),
    ("code", "clean([])"),
]


def notebook(*, split=True, indent=1, output="def fake(): unused()\n", language="python"):
    cells = [
        {
            "cell_type": kind,
            "outputs": [{"data": {"cell_type": "code", "source": [output]}, "text": [output]}],
            "source": source.splitlines(keepends=True) if split else source,
        }
        for kind, source in CELLS
    ]
    return json.dumps({"cells": cells, "metadata": {"kernelspec": {"language": language}}}, indent=indent)


def rows_with(root, text):
    (root / "study.ipynb").write_text(text)
    (root / "study.py").write_text(LIBRARY.partition("\n")[2])
    return [row for row in graph.export(root) if row["path"] == "study.ipynb" and row.get("type") != "file"]


@pytest.mark.parametrize("layout", [{}, {"split": False}, {"split": False, "indent": None}])
def test_code_cells_are_python_on_the_lines_of_the_file(tmp_path, layout):
    text = notebook(**layout)
    rows, lines = rows_with(tmp_path, text), ["", *text.split("\n")]
    symbols = {row["name"]: row for row in rows if row["kind"] == "symbol"}
    assert set(symbols) == {"files", "clean"}
    assert symbols["clean"]["doc"] == "Größe"
    assert "def clean" in lines[symbols["clean"]["line"]]
    assert "% load()" in lines[symbols["clean"]["end_line"]]
    calls = {(row["target"]["path"], row["target"]["name"]): row["line"] for row in rows if row["kind"] == "calls"}
    assert set(calls) == {("study.py", "load"), ("study.ipynb", "clean")}
    assert "clean([])" in lines[calls["study.ipynb", "clean"]]


def test_a_large_output_does_not_skip_the_notebook(tmp_path):
    (tmp_path / ".bearings.toml").write_text("[index]\nmax_file_mb = 1\n")
    assert "clean" in [row.get("name") for row in rows_with(tmp_path, notebook(output="A" * 2_000_000))]


def test_a_notebook_that_is_cut_short_keeps_its_whole_cells(project):
    text = notebook()
    code = project(f"{LIBRARY}--- study.ipynb\n{text[: text.index('clean([])')]}")
    assert "not parsed at line" in code.text("read", node_id="clean")


def test_another_kernel_is_not_taken_for_python(tmp_path):
    assert rows_with(tmp_path, notebook(language="R")) == []


def test_outputs_and_markdown_are_prose(project):
    text = notebook(output="load()\n")
    code = project(f"{LIBRARY}--- study.ipynb\n{text}")
    lines = ["", *text.split("\n")]
    links = code.record("trace", symbol="load", relation="uses").links
    assert {link.kind for link in links for line in link.lines if lines[line].strip() == r'"load()\n"'} == {"prose"}
    callers = code.record("trace", symbol="load", relation="callers").links
    assert [link.symbol.name for link in callers if link.certain] == ["clean"]
