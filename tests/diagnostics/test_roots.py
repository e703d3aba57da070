"""A break in a shared library is told in its caller, or the delta says that it may have been missed."""

import json

import pytest
from support import write_project
from support.language_servers import places

from bearings.workspace import store

PYTHON_USER = "--- main.py\nfrom shapes import area\nfrom util import own\narea(own)\n--- util.py\nown = 1\n"
TAKES_ONE, TAKES_TWO = "def area(width: int): ...\n", "def area(width: int, height: int): ...\n"
CRATE = "--- Cargo.toml\n[package]\nname = '{}'\nversion = '0.1.0'\nedition = '2021'\n"


@pytest.fixture
def share(tmp_path):
    def add(project, files, folder="library"):
        library = write_project(tmp_path / folder, files).resolve()
        store.add_dir(str(project.root), str(library))
        project.start_conversation()
        return library

    return add


@pytest.mark.parametrize(
    ("server", "configuration", "folder", "module"),
    [
        ("pyright", "--- pyproject.toml\n[tool.pyright]\nstrict = []\n", "library", "src/shapes/__init__.py"),
        ("basedpyright", "", "library", "shapes.py"),
        ("ty", "", "library", "shapes.py"),
        ("ty", "", "code/shapes", "__init__.py"),
    ],
)
def test_python_sees_a_root_that_is_not_installed(checked, share, server, configuration, folder, module):
    project = checked(PYTHON_USER + configuration, server)
    assert project.check("main.py").status == "errors"
    library = share(project, f"--- {module}\n{TAKES_ONE}--- util.py\n", folder)
    assert project.check("main.py").status == "clean", project.text
    assert places(project.edit({library / module: TAKES_TWO}).new) == [("main.py", 3)]
    store.remove_dir(str(project.root), str(library))
    assert [each.range.start.line for each in project.check("main.py").diagnostics] == [1]


def test_another_root_does_not_replace_the_standard_library(checked, share):
    project = checked("--- main.py\nfrom random import choice\n", "ty")
    share(project, "--- random.py\n")
    assert project.check("main.py").status == "clean"


def test_a_python_project_that_its_server_cannot_see_is_noted_once(checked):
    project = checked(f"{PYTHON_USER}--- lib/geo/pyproject.toml\n--- lib/geo/shapes.py\n{TAKES_ONE}", "ty")
    project.edit({"lib/geo/shapes.py": TAKES_TWO})
    assert "What your edit broke in main.py may be missed" in project.text
    project.edit({"lib/geo/shapes.py": TAKES_ONE})
    assert project.text == ""


@pytest.mark.parametrize("linked", [True, False])
def test_typescript(checked, share, linked):
    project = checked(
        '--- tsconfig.json\n{}\n--- package.json\n{"dependencies": {"shapes": "1"}}\n'
        "--- main.ts\nimport { area } from 'shapes';\narea(1);\n",
        "tsc",
    )
    manifest = '--- package.json\n{"name": "shapes", "types": "index.ts"}\n'
    library = share(project, manifest + "--- index.ts\nexport function area(a: number) {}\n")
    if linked:
        (project.root / "node_modules").mkdir()
        (project.root / "node_modules/shapes").symlink_to(library)
    delta = project.edit({library / "index.ts": "export function area(a: number, b: number) {}\n"})
    assert places(delta.new) == ([("main.ts", 2)] if linked else [])
    assert ("main.ts may be missed" in project.text) != linked


@pytest.mark.parametrize("database", [True, False])
def test_cpp(checked, share, database):
    project = checked('--- main.cc\n#include "shapes/area.h"\nint x = area(1);\n', "clangd")
    if database:
        entry = {"directory": str(project.root), "file": "main.cc", "command": "c++ main.cc"}
        project.write({"compile_commands.json": json.dumps([entry])})
    library = share(project, "--- include/shapes/area.h\nint area(int);\n")
    delta = project.edit({library / "include/shapes/area.h": "int area(int, int);\n"})
    assert places(delta.new) == ([] if database else [("main.cc", 2)])
    assert ("main.cc may be missed" in project.text) == database


def test_rust(checked, share):
    dependency = "[dependencies]\nshapes = { path = '../library' }\n"
    main = "--- src/main.rs\nfn main() { shapes::area(1) }\n"
    project = checked(CRATE.format("app") + dependency + main, "rust-analyzer")
    library = share(project, CRATE.format("shapes") + "--- src/lib.rs\npub fn area(_a: u8) {}\n")
    delta = project.edit({library / "src/lib.rs": "pub fn area(_a: u8, _b: u8) {}\n"})
    assert places(delta.new) == [("src/main.rs", 1)]
