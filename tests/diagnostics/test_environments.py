"""Projects are checked against what their own package manager installed."""

import base64
import hashlib
import json

import pytest
from support import write_project
from support.language_servers import make_environment, places

from bearings.diagnostics import environments


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "DENO_DIR"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


def short_hash(path):
    return base64.urlsafe_b64encode(hashlib.sha256(bytes(path)).digest()).decode()[:8]


def test_each_managers_environment_is_found(home, tmp_path):
    app = tmp_path / "app"
    poetry = f"home/.cache/pypoetry/virtualenvs/app-{short_hash(app)}"
    pixi = "app/.pixi/envs/default"
    cases = {
        f"{poetry}-py3.11": f"""--- app/pyproject.toml
--- {poetry}-py3.11/pyvenv.cfg
--- {poetry}-py3.12/pyvenv.cfg
--- home/.cache/pypoetry/virtualenvs/app-AAAAAAAA-py3.13/pyvenv.cfg
--- home/.cache/pypoetry/virtualenvs/envs.toml
[app-{short_hash(app)}]
minor = "3.11"
""",
        f"home/envs/app-{short_hash(app)}-py3.9": f"""--- home/envs/app-{short_hash(app)}-py3.9/pyvenv.cfg
--- home/.config/pypoetry/config.toml
virtualenvs.path = "~/envs"
""",
        pixi: f"--- {pixi}/conda-meta/history\n--- {pixi}/bin/python\n",
        "app/.venv": "--- app/.venv/pyvenv.cfg\n",
    }
    for expected, files in cases.items():  # Each wins over those before it.
        write_project(tmp_path, files)
        assert environments.find([str(app)]) == str(tmp_path / expected)

    pipenv = f"home/.local/share/virtualenvs/p-{short_hash(tmp_path / 'p/Pipfile')}"
    write_project(tmp_path, f"--- p/Pipfile\n--- {pipenv}/pyvenv.cfg\n")
    assert environments.find([str(tmp_path / "p")]) == str(tmp_path / pipenv)
    conda = f"--- home/.conda/environments.txt\n{home}/envs/lab\n--- home/envs/lab/conda-meta/history\n"
    write_project(tmp_path, f"{conda}--- c/environment.yml\nname: lab\n")
    assert environments.find([str(tmp_path / "c")]) == str(home / "envs/lab")


@pytest.mark.parametrize("server", ["ty", pytest.param("pyright", marks=pytest.mark.toolchains)])
def test_poetrys_environment_is_used_though_the_home_folder_is_hidden(checked, home, server):
    project = checked("--- pyproject.toml\n--- poetry.lock\n--- main.py\nimport vendored\n", server)
    assert project.check("main.py").status == "errors"
    assert "Run `poetry install`" in project.text
    assert [trouble for trouble in project.troubles() if "poetry install" in trouble]
    folder = home / f".cache/pypoetry/virtualenvs/project-{short_hash(project.root)}-py3.11"
    (make_environment(folder) / "vendored.py").write_text("")
    assert project.check("main.py").status == "clean", project.text
    assert project.troubles() == []


def test_packages_that_were_never_installed_are_the_one_cause(checked):
    manifest = json.dumps({"dependencies": {"left-pad": "1"}})
    project = checked(f"--- package.json\n{manifest}\n--- pnpm-lock.yaml\n--- a.ts\nimport p from 'left-pad';\n", "tsc")
    project.check("a.ts")
    assert "Run `pnpm install`" in project.text
    assert [trouble for trouble in project.troubles() if "pnpm install" in trouble]


DENO = """
--- deno.json
{"imports": {"@/": "./lib/"}}
--- lib/greet.ts
export const greet = (name: string): string => name;
--- main.ts
import { greet } from "./lib/greet.ts";
import "@/greet.ts";
console.log(greet(Deno.args[0]));
"""


def test_a_deno_project_is_never_checked_as_one_for_node(checked, home, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    project = checked(DENO, "tsc")
    report = project.check("main.ts")
    assert (report.status, report.diagnostics) == ("could_not_check", [])
    assert "deno is not installed. Install it" in project.text


@pytest.mark.toolchains
def test_deno_checks_its_projects(checked, home):
    project = checked(DENO, "tsc", "deno")
    assert project.check("main.ts").status == "clean", project.text
    for turn in range(3):
        delta = project.edit({"lib/greet.ts": f"export const greet = (name: {turn}): string => `${{name}}`;\n"})
        assert [(each.path, each.code) for each in delta.new] == [("main.ts", "TS2345")], project.text
        assert project.edit({"lib/greet.ts": "export const greet = (name: string): string => name;\n"}).fixed == 1
    assert places(project.edit({"main.ts": 'import chalk from "npm:chalk@5";\nchalk("");\n'}).new) == [("main.ts", 1)]
    assert "Run `deno install`" in project.text


@pytest.mark.toolchains
def test_deno_follows_imported_json(checked, home):
    user = 'import en from "./en.json" with { type: "json" };\nconsole.log(en.title);\n'
    project = checked(f'--- deno.json\n{{}}\n--- en.json\n{{"title": 1}}\n--- main.ts\n{user}', "deno")
    assert project.check("main.ts").status == "clean", project.text
    assert places(project.edit({"en.json": '{"heading": 1}'}).new) == [("main.ts", 2)], project.text
    assert project.edit({"en.json": '{"title": 2}'}).fixed == 1
