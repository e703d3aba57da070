"""What must hold with each real server. Its tests share one project and one process, and each has files of its own."""

import itertools
import os
from dataclasses import dataclass

import pytest
from support.daemons import wait_for
from support.language_servers import Checked, configure, places

pytestmark = pytest.mark.toolchains


@dataclass
class Kit:
    """A language's pieces of source. `@` stands for the test's number, and each piece is one line."""

    manifest: dict
    library: str
    user: str
    takes_one: str
    takes_two: str
    imports: str
    calls: str
    broken: str
    """`%` makes it unique."""
    broken_after_emoji: str
    """Its error is at `nope`."""


PYTHON = Kit(
    {"pyproject.toml": "[project]\nname = 'demo'\nversion = '1'\n"},
    "lib@.py",
    "use@.py",
    "def area@(width: int) -> int: return width\n",
    "def area@(width: int, height: int) -> int: return width * height\n",
    "from lib@ import area@\n",
    "def run@() -> int: return area@(1)\n",
    "def bad@_%() -> int: return 'text'\n",
    "pair = ('é😀日本', nope)\n",
)
TYPESCRIPT = Kit(
    {"tsconfig.json": '{"compilerOptions": {"strict": true, "lib": ["es5"], "types": []}}'},
    "lib@.ts",
    "use@.ts",
    "export function area@(width: number): number { return width; }\n",
    "export function area@(width: number, height: number): number { return width * height; }\n",
    "import { area@ } from './lib@';\n",
    "export function run@(): number { return area@(1); }\n",
    "export function bad@_%(): number { return 'text'; }\n",
    "export const pair = ['é😀日本', nope];\n",
)
CPP = Kit(
    {},
    "lib@.h",
    "use@.cc",
    "inline int area@(int width) { return width; }\n",
    "inline int area@(int width, int height) { return width * height; }\n",
    '#include "lib@.h"\n',
    "int run@() { return area@(1); }\n",
    'inline int bad@_%() { return "text"; }\n',
    'const char* pair[] = {"é😀日本", nope};\n',
)
RUST = Kit(
    {"Cargo.toml": "[package]\nname = 'demo'\nversion = '0.1.0'\nedition = '2021'\n", "src/lib.rs": ""},
    "src/lib@.rs",
    "src/use@.rs",
    "pub fn area@(width: i32) -> i32 { width }\n",
    "pub fn area@(width: i32, height: i32) -> i32 { width * height }\n",
    "use crate::lib@::area@;\n",
    "pub fn run@() -> i32 { area@(1) }\n",
    'pub fn bad@_%() -> i32 { "text" }\n',
    'pub fn pair() -> (&\'static str, i32) { ("é😀日本", nope) }\n',
)
KITS = {
    "pyright": PYTHON,
    "basedpyright": PYTHON,
    "ty": PYTHON,
    "typescript-language-server": TYPESCRIPT,
    "tsc": TYPESCRIPT,
    "clangd": CPP,
    "rust-analyzer": RUST,
}

_numbers = itertools.count()


@pytest.fixture(scope="module", params=KITS)
def shared(request, tmp_path_factory):
    home, root = tmp_path_factory.mktemp("state").resolve(), tmp_path_factory.mktemp("my pröject #1")
    kit = KITS[request.param]
    for name, text in kit.manifest.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BEARINGS_HOME", str(home))
        configure(request.param)
        project = Checked(root)
    yield project, kit, home
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BEARINGS_HOME", str(home))
        project.close()


@pytest.fixture
def project(shared, state_home, monkeypatch):
    monkeypatch.setenv("BEARINGS_HOME", str(shared[2]))
    yield shared[0]
    # A check that outlived its test would read the next one's settings, and start another server.
    wait_for(lambda: all(state.state not in ("starting", "checking") for state in shared[0].servers()))


@pytest.fixture
def kit(shared, project):
    """A library and its user, which no server has been asked about, and a conversation that starts after them."""
    number = str(next(_numbers))
    kit = Kit({}, *(piece.replace("@", number) for piece in list(vars(shared[1]).values())[1:]))
    if shared[1] is RUST:
        project.write(dict.fromkeys(project.root.glob("src/*.rs")))
        project.write({"src/lib.rs": f"pub mod lib{number};\npub mod use{number};\n"})
    project.write({kit.library: kit.takes_one, kit.user: kit.imports + kit.calls})
    project.start_conversation()
    return kit


def bad(kit, name):
    return kit.broken.replace("%", name)


def test_a_changed_signature_names_the_call_in_a_file_that_was_never_opened(project, kit):
    delta = project.edit({kit.library: kit.takes_two})
    assert (places(delta.new), delta.may_predate, delta.unchecked) == ([(kit.user, 2)], [], [])
    assert f"\n{kit.user}:2:" in project.text

    delta = project.edit({kit.library: kit.takes_one})
    assert (delta.new, delta.fixed) == ([], 1)
    project.edit({kit.library: "\n" + kit.takes_one})
    assert project.text == ""


def test_no_answer_is_stale_when_edits_come_back_to_back(project, kit):
    for turn in range(3):
        project.write({kit.user: kit.imports + "\n" * turn + bad(kit, "a") + kit.calls})
        assert places(project.check(kit.user).diagnostics) == [(kit.user, 2 + turn)]
        project.write({kit.user: kit.imports + kit.calls})
        assert project.check(kit.user).status == "clean"


def test_a_change_to_a_closed_file_is_seen_even_if_it_keeps_its_old_time(project, kit):
    assert project.check(kit.user).status == "clean"
    for text, expected in ((kit.takes_two, [(kit.user, 2)]), (kit.takes_one, [])):
        project.write({kit.library: text})
        os.utime(project.root / kit.library, (1e9, 1e9))
        assert places(project.check(kit.user).diagnostics) == expected


def test_a_deleted_and_recreated_import_is_seen(project, kit):
    assert project.check(kit.user).status == "clean"
    project.write({kit.library: None})
    assert project.check(kit.user).status != "clean"
    project.write({kit.library: kit.takes_one})
    assert project.check(kit.user).status == "clean", project.text


def test_old_errors_are_not_new_on_a_first_edit_that_moves_them(project, kit):
    project.write({kit.library: kit.takes_one + bad(kit, "a"), kit.user: kit.imports + kit.calls + bad(kit, "b")})
    project.edit({kit.library: "\n\n" + kit.takes_one + bad(kit, "a")})
    assert project.text == ""

    delta = project.edit({kit.library: bad(kit, "c") + "\n\n" + kit.takes_one + bad(kit, "a")})
    assert (places(delta.new), delta.fixed, delta.may_predate) == ([(kit.library, 1)], 0, [])


def test_a_shell_command_is_found_out(project, kit):
    delta = project.shell({kit.library: kit.takes_two})
    assert places(delta.new) == [(kit.user, 2)]


@pytest.mark.parametrize("saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_columns_count_characters(project, kit, saved):
    project.write({kit.user: saved(kit.broken_after_emoji + "\n" + bad(kit, "a"))})
    first, second = project.check(kit.user, severity="error").diagnostics
    column = kit.broken_after_emoji.index("nope") + 1
    assert (first.range.start.line, first.range.start.column, first.range.end.column) == (1, column, column + 4)
    assert second.range.start.line == 3
    assert first.code and first.source and "nope" in first.message


def test_hover_by_name_and_by_column(project, kit):
    name = kit.calls[kit.calls.index("area") :].partition("(")[0]
    by_name = project.ask("hover", file=kit.user, line=2, symbol=name)
    assert by_name.status == "found" and "width" in by_name.text
    assert project.ask("hover", file=kit.user, line=2, column=kit.calls.index(name) + 2).text == by_name.text


def test_nothing_is_left_in_the_project(project, kit, shared):
    assert project.check(kit.user).status == "clean"
    written = {path.name for path in project.root.rglob("*") if not path.name.startswith(("lib", "use", "src"))}
    assert written == {name for name in shared[1].manifest if "/" not in name}
    assert [state.crashes for state in project.servers()] == [0], project.servers()
