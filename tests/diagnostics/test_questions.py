"""Reports and hovers: their text, their three verdicts and their refusals."""

import os

import pytest
from support.daemons import suspend, wait_for
from support.language_servers import places

from bearings.diagnostics import questions
from bearings.errors import InputError

PROJECT = """
--- shapes.py
def area(width: int) -> int:
    return width
--- report.py
from shapes import area

print("area", area(1))
--- old/broken.py
count: int = 'many'
--- notes.md
"""


@pytest.fixture
def project(checked):
    return checked(PROJECT, "ty")


def test_a_header_then_a_row_for_each(project):
    project.ask("diagnostics", file="old/broken.py")
    header, row = project.text.split("\n")
    assert header == "1 error in 1 file checked."
    assert row.startswith("old/broken.py:1:14  error  invalid-assignment  ")
    project.ask("diagnostics", file=str(project.root / "shapes.py"))
    assert project.text == "Clean: no errors in 1 file checked."


def test_with_no_file_it_covers_those_seen_so_far(project):
    assert project.ask("diagnostics").status == "could_not_check"
    project.check("old/broken.py", "shapes.py")
    project.write({"shapes.py": "print(nope)\n"})
    assert places(project.ask("diagnostics").diagnostics) == [("old/broken.py", 1), ("shapes.py", 1)]


def test_the_filter_and_the_cap_say_what_they_leave_out(checked):
    project = checked(
        "--- a.py\nx = 1  # ty: ignore[no-such-rule]\n" + "nope\n" * 5, "ty", settings="max_diagnostics = 2"
    )
    report = project.check("a.py", severity="error")
    assert (len(report.diagnostics), report.total_diagnostics, report.counts["warning"]) == (2, 5, 1)
    assert project.text.startswith("5 errors, 1 warning in 1 file checked (1 below the severity asked for")
    assert project.text.endswith("\n… 3 more cut.")
    assert [each.severity for each in project.check("a.py", max_diagnostics=9).diagnostics][-2:] == ["error", "warning"]


def test_a_reply_fits_what_hosts_pass_on(checked):
    project = checked("--- a.py\n" + f"{'n' * 600}\n" * 50, "ty")
    assert len(project.check("a.py").diagnostics) == 50
    rows = project.text.split("\n")[1:-1]
    assert len(project.text) < 10_000 and project.text.endswith(f"… {50 - len(rows)} more cut.")


def test_a_slow_server_is_still_checking_and_its_work_is_kept(project):
    project.check("shapes.py")
    processes = project.server_processes()
    suspend(processes)
    report = project.check("old/broken.py", wait_ms=50)
    assert (report.status, report.files_checked) == ("checking", 0)
    assert project.text.startswith("Still checking") and "lean" not in project.text
    assert project.ask("hover", file="shapes.py", line=1, symbol="area", wait_ms=0).status == "checking"
    for process in processes:
        process.resume()
    wait_for(lambda: project.servers()[0].state == "ready")
    assert project.check("old/broken.py", wait_ms=0).status == "errors"


def test_workspace_errors_cover_what_changed_and_its_dependents_and_count_the_rest(project):
    report = project.ask("workspace_errors")
    assert (report.status, report.files_out_of_scope) == ("could_not_check", 3)
    project.write({"shapes.py": "def area(width: int, height: int) -> int:\n    return width\n"})
    report = project.ask("workspace_errors")
    assert (places(report.diagnostics), report.files_checked) == ([("report.py", 3)], 2)
    assert "Not checked: 1 other source file outside this scope." in project.text


def test_scope_all_covers_every_file_in_batches(checked):
    project = checked(PROJECT + "".join(f"--- many/m{n}.py\nx = {n}\n" for n in range(60)) + "nope\n", "ty")
    report = project.ask("workspace_errors", scope="all")
    assert (places(report.diagnostics), report.files_checked) == ([("many/m59.py", 2), ("old/broken.py", 1)], 63)
    assert project.text.endswith("Not checked: 0 files.")
    assert project.check("many").files_checked == 60
    project.ask("workspace_errors", scope="all", max_diagnostics=1)
    assert "… 1 more cut. Name a file or folder" in project.text


def test_checks_that_nobody_returns_for_are_dropped(checked, monkeypatch):
    monkeypatch.setattr(questions, "UNCLAIMED_SECONDS", 0)
    project = checked("".join(f"--- m{n}.py\nx = {n}\n" for n in range(60)), "ty")
    project.check("m0.py")
    processes = project.server_processes()
    suspend(processes)
    assert project.ask("workspace_errors", scope="all", wait_ms=50).total_unchecked == 60
    wait_for(lambda: len(project.daemon._questions._unanswered) < 60)
    for process in processes:
        process.resume()
    assert project.ask("workspace_errors", scope="all").files_checked == 60


def test_progress_is_reported_while_waiting(project):
    project.check("shapes.py")
    processes, reports = project.server_processes(), []
    suspend(processes)

    def resume(report):
        reports.append(report)
        for process in processes:
            process.resume()

    assert project.ask("workspace_errors", resume, scope="all").files_checked == 3
    assert reports[0] == {"phase": "checking", "done": 0, "total": 3}


def test_a_file_that_git_ignores_is_followed_once_asked_about(checked):
    project = checked("--- .gitignore\nlocal.py\n--- local.py\nx = 1\n", "ty")
    assert project.check("local.py").status == "clean"
    project.write({"local.py": "x = y\n"})
    assert project.ask("diagnostics").status == "errors"


@pytest.mark.parametrize(
    ("content", "reason"),
    [("x = 1".encode("utf-16"), "save it as UTF-8"), (b"#" * 10_000_001, "more than 10,000,000")],
    ids=["UTF-16", "huge"],
)
def test_an_unreadable_file_is_not_clean(project, content, reason):
    project.write({"odd.py": content})
    report = project.check("odd.py", "shapes.py")
    assert (report.status, report.files_checked) == ("could_not_check", 1)
    assert reason in report.unchecked[0].reason


def test_python_is_read_in_the_encoding_that_it_declares_and_never_clean_in_another(project):
    project.write({"old.py": "# coding: latin-1\nprint('café', nope)\n".encode("latin-1")})
    assert [each.range.start.column for each in project.check("old.py").diagnostics] == [15]
    project.write({"old.py": "\n\nprint('café')\n".encode("latin-1")})
    assert project.check("old.py").status == "could_not_check"
    assert "its compiler rejects its encoding" in project.text


@pytest.mark.parametrize(
    ("method", "params", "message"),
    [
        ("diagnostics", {"file": "../elsewhere.py"}, "outside the workspace"),
        ("diagnostics", {"file": "link.py"}, "outside the workspace"),
        ("diagnostics", {"file": "gone.py"}, "gone.py does not exist"),
        ("diagnostics", {"file": "notes.md"}, "no language server is known for notes.md"),
        ("diagnostics", {"file": "pipe.py"}, "pipe.py is not a file"),
        ("diagnostics", {"file": "a\0.py"}, "not a path"),
        ("diagnostics", {"file": 7}, "`file`"),
        ("diagnostics", {"path": "shapes.py"}, "unknown field `path`"),
        ("diagnostics", {"severity": "fatal"}, "use error, warning, info or hint"),
        ("workspace_errors", {"scope": "most"}, "use changed, new or all"),
        ("hover", {"file": "shapes.py", "line": 0, "column": 1}, "has lines 1 to 2, not 0"),
        ("hover", {"file": "shapes.py", "line": 2, "column": 99}, "only 1 to 16"),
        ("hover", {"file": "shapes.py", "line": 2}, "give a column"),
        ("hover", {"file": "shapes.py", "line": 2, "symbol": "wid"}, "'wid' is not on line 2, which is: return width"),
        ("hover", {"file": "old", "line": 1, "column": 1}, "old is not a file"),
        ("delta", {"conversation": "c", "ttl_ms": 999}, "ttl_ms"),
    ],
)
def test_refusals(project, tmp_path, method, params, message):
    (tmp_path / "elsewhere.py").write_text("x = 1\n")
    (project.root / "link.py").symlink_to(tmp_path / "elsewhere.py")
    os.mkfifo(project.root / "pipe.py")
    with pytest.raises(InputError, match=message):
        project.ask(method, **params)
    assert project.servers() == []


@pytest.mark.parametrize("symbol", ["area", "area()", "shapes.area"])
def test_hover_finds_the_name_in_code_not_in_a_string(project, symbol):
    hover = project.ask("hover", file="report.py", line="3", symbol=symbol)
    assert (hover.position.column, hover.status) == (15, "found")
    assert project.text.startswith("report.py:3:15\n") and "width: int" in project.text


def test_hover_counts_characters(project):
    project.write({"wide.py": "face = '😀😀😀😀😀😀'; n = 12; print(n)\n"})
    assert "12" in project.ask("hover", file="wide.py", line=1, column=32).text
    assert project.ask("hover", file="shapes.py", line=2, column=1).status == "nothing"
