"""Reading and saving through the API."""

import os
import stat
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bearings.web import files, highlight, lexing, listing
from bearings.web.line_ends import with_line_ends_of, with_line_feeds
from bearings.workspace import store


def edit(api, path, old, new):
    file = api.call("file", path=path)
    return api.call("file/save", path=path, text=file["text"].replace(old, new), version=file["version"])


def save_refusal(api, path, text="new"):
    return api.refusal("file/save", path=path, text=text, version=api.call("file", path=path)["version"])


def test_saving_changes_only_what_was_edited(api, root):
    cases = {
        b"a\nb\n": b"a\nb\nc\n",
        b"a\r\nb\r\n": b"a\r\nb\r\nc\r\n",
        b"a\rb\r": b"a\rb\rc\r",
        b"\xef\xbb\xbfa\r\nb": b"\xef\xbb\xbfa\r\nb\r\nc",
        b"\xef\xbb\xbf\xef\xbb\xbfb": b"\xef\xbb\xbf\xef\xbb\xbfb\nc",
        b"x\ny\r\nb\r\nz\r\n\n": b"x\ny\r\nb\r\nc\r\nz\r\n\n",
        "\f 名\u2028\x85\u00a0b \t\n".encode(): "\f 名\u2028\x85\u00a0b\nc \t\n".encode(),
    }
    file = root / "Ünï code ~.TXT"
    for before, after in cases.items():
        file.write_bytes(before)
        saved = edit(api, file.name, "b", "b\nc")
        assert file.read_bytes() == after
        assert api.call("file", path=file.name, known_version=saved["version"])["text"] is None


LINES = st.lists(st.tuples(st.sampled_from(["", "a", "b", "c"]), st.sampled_from(["\n", "\r\n", "\r"])), max_size=8)
TEXTS = st.builds(lambda lines, last: "".join(map("".join, lines)) + last, LINES, st.sampled_from(["", "z"]))


@given(TEXTS, TEXTS)
def test_line_ends_come_back_and_never_change_the_text(original, edited):
    assert with_line_ends_of(original, with_line_feeds(original)) == original
    assert with_line_feeds(with_line_ends_of(original, edited)) == with_line_feeds(edited)


def test_untouched_lines_between_two_edits_keep_their_ends():
    assert with_line_ends_of("a\nb\r\nc\nd\n", "new\na\nb\nc\nD\n") == "new\na\nb\r\nc\nD\n"


def test_saving_keeps_permissions_owner_attributes_and_links(api, root):
    file = root / "notes.txt"
    if os.geteuid() == 0:
        os.chown(file, 12, 34)
    file.chmod(0o751)
    has_attributes = sys.platform == "linux"
    try:
        has_attributes and os.setxattr(file, "user.origin", b"kept")
    except OSError:
        has_attributes = False
    (root / "alias.txt").symlink_to("notes.txt")
    before, names = file.stat(), sorted(os.listdir(root))

    edit(api, "alias.txt", "first", "1st")
    after = file.stat()
    assert file.read_text() == "1st\nsecond\n"
    assert (stat.S_IMODE(after.st_mode), after.st_uid, after.st_gid) == (0o751, before.st_uid, before.st_gid)
    assert not has_attributes or os.getxattr(file, "user.origin") == b"kept"
    assert (root / "alias.txt").is_symlink()
    assert sorted(os.listdir(root)) == names


def test_a_change_on_disk_is_never_overwritten_unasked(api, root, monkeypatch):
    file = root / "notes.txt"
    version = api.call("file", path="notes.txt")["version"]
    times = file.stat()
    file.write_text("FIRST\nsecond\n")
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert api.refusal("file/save", path="notes.txt", text="mine", version=version).startswith("409 changed")
    assert file.read_text() == "FIRST\nsecond\n"

    monkeypatch.setattr(os, "fsync", lambda _: file.write_text("written during the save"))
    assert save_refusal(api, "notes.txt").startswith("409 changed")
    assert file.read_text() == "written during the save"


def test_a_failed_write_leaves_the_file_whole(api, root, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    names = sorted(os.listdir(root))
    monkeypatch.setattr(os, "fsync", full_disk)
    assert "No space left" in save_refusal(api, "notes.txt")
    assert (root / "notes.txt").read_text() == "first\nsecond\n"
    assert sorted(os.listdir(root)) == names


def test_what_cannot_be_saved_says_why_and_stays_as_it_is(api, root):
    library = root.parent / "library"
    store.add_dir(str(root), str(library), writable=False)
    (root / ".mcp.json").write_text("{}")
    (root / "latin.txt").write_bytes(b"ok\ncaf\xe9\n")
    (root / "notes.txt").chmod(0o444)
    os.link(root.parent / "outside/secret.txt", root / "linked.txt")
    reasons = {
        library / "tools.py": "read-only root",
        root / ".mcp.json": "protected",
        root / "latin.txt": "Line 2 is not UTF-8",
        root / "notes.txt": "permissions",
        root / "linked.txt": "hard links",
    }
    for file, reason in reasons.items():
        before = file.read_bytes()
        assert reason in api.call("file", path=file)["read_only"]
        assert reason in save_refusal(api, file)
        assert "add_dir" not in save_refusal(api, file)
        assert file.read_bytes() == before
    assert "surrogate" in save_refusal(api, "shapes.py", "\ud800")
    assert "binary" in save_refusal(api, "shapes.py", "\0")


def test_what_cannot_be_shown_says_why(api, root):
    (root / "wide.txt").write_text("text", encoding="utf-16")
    (root / "huge.txt").write_bytes(b"a" * (files.MAX_BYTES + 1))
    (root / "long.txt").write_bytes(b"\n" * (files.MAX_LINES + 1))
    os.mkfifo(root / "pipe")
    (root / "loop").symlink_to("loop")
    reasons = {"wide.txt": "UTF-16", "huge.txt": "bytes", "long.txt": "lines", "pipe": "regular", "loop": "links"}
    for name, reason in reasons.items():
        assert reason in api.refusal("file", path=name)
    assert {entry["name"] for entry in api.call("tree", path=".")["entries"]} > reasons.keys()


def test_nothing_outside_the_roots_is_read_or_written(api, root):
    outside, sibling = root.parent / "outside", root.parent / "app2"
    sibling.mkdir()
    (sibling / "secret.txt").write_text("not for the page\n")
    (root / "door").symlink_to(outside)
    (root / "window.py").symlink_to(outside / "secret.txt")
    for path in (
        outside / "secret.txt",
        "../outside/secret.txt",
        "door/secret.txt",
        "window.py",
        sibling / "secret.txt",
    ):
        assert api.refusal("file", path=path).startswith("403 refused")
        assert api.refusal("file/save", path=path, text="", version="").startswith("403 refused")
    for path in (outside, "..", "door"):
        assert api.refusal("tree", path=path).startswith("403 refused")
    assert api.refusal("file", workspace=outside, path="secret.txt").startswith("403 refused")
    assert api.call("folders", path=outside)["folders"] == []

    store.add_dir(str(root), str(sibling))
    assert api.call("file", path=sibling / "secret.txt")["text"]
    sibling.rename(root.parent / "moved")
    sibling.symlink_to(outside)
    assert api.refusal("file", path=sibling / "secret.txt").startswith("403 refused")


def test_a_folder_that_becomes_a_link_after_the_check_leads_nowhere(api, root, monkeypatch):
    (root.parent / "outside/report.py").write_text("not for the page\n")
    real_inside = files.real_inside

    def check_then_swap(workspace, path):
        real = real_inside(workspace, path)
        (root / "src").rename(root / "moved")
        (root / "src").symlink_to(root.parent / "outside")
        return real

    monkeypatch.setattr(files, "real_inside", check_then_swap)
    assert "Cannot read" in api.refusal("file", path="src/report.py")


def test_a_tree_lists_folders_first_and_counts_what_it_cuts(api, root, monkeypatch):
    assert [entry["name"] for entry in api.call("tree", path=root)["entries"]] == ["src", "notes.txt", "shapes.py"]
    monkeypatch.setattr(listing, "MAX_ENTRIES", 2)
    tree = api.call("tree", path=root)
    assert (len(tree["entries"]), tree["total"]) == (2, 3)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_text_can_be_listed_and_read(api, root):
    name = os.fsdecode(b"caf\xe9.txt")
    (root / name).write_text("found")
    assert name in [entry["name"] for entry in api.call("tree", path=".")["entries"]]
    assert api.call("file", path=name)["text"] == "found"


def test_highlighting_gives_pieces_as_data(api):
    lines = api.call("highlight", path="a/B.H", text='class A; /* one\ntwo */ "<b>"')["lines"]
    assert lines[0][0] == ["keyword", "class"]
    assert lines[1] == [["comment", "two */"], ["", " "], ["string", '"<b>"']]
    assert api.call("highlight", path="no-such-language", text="a")["lines"] == []
    assert len(api.call("highlight", path="a.js", text="a\n" + "(" * 100_000)["lines"]) == 1


def test_highlighting_that_would_take_minutes_gives_what_it_has(monkeypatch):
    monkeypatch.setattr(highlight, "MAX_CPU_SECONDS", 0.8)
    lines = highlight.highlight("a.cc", "int first;\nx" + "\n" * 90_000).lines
    assert lines[0][0] == ["type", "int"]
    assert len(lines) < 90_000


@given(
    st.sampled_from(["a.py", "a.cc", "a.ts", "a.rs", "a.md"]), st.text("ab \t\n\"'`/*#<>(){}\\\ufeff名", max_size=40)
)
def test_highlighting_never_alters_the_text(path, text):
    lines = ["".join(piece for _, piece in line) for line in lexing.coloured_lines(path, text)]
    assert lines == text.split("\n")[: len(lines)]
