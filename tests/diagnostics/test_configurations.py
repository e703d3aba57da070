"""A configuration that its checker cannot use is an error in that file."""

import pytest
from support.language_servers import places

from bearings.diagnostics import configurations

OPTIONS = '{{\n  // Comments are allowed.\n  "compilerOptions": {{\n    "lib": ["es5"],\n    {}\n  }},\n}}\n'
TYPESCRIPT = ["tsc", pytest.param("typescript-language-server", marks=pytest.mark.toolchains)]


@pytest.mark.parametrize("server", TYPESCRIPT)
def test_a_broken_tsconfig_comes_with_every_check_and_is_a_delta_of_its_own(checked, server):
    project = checked("--- a.ts\nexport const one = 1;\n", server)
    project.write({"tsconfig.json": "\ufeff" + OPTIONS.format('"strcit": true').replace("\n", "\r\n")})
    for named in (["a.ts"], ["tsconfig.json"], ["."]):
        assert [(each.path, each.range.start.line, each.code) for each in project.check(*named).diagnostics] == [
            ("tsconfig.json", 5, "TS5025")
        ]
    project.edit({"a.ts": "export const two = 2;\n"})
    assert project.text == ""
    assert project.edit({"tsconfig.json": OPTIONS.format('"strict": true')}).fixed == 1
    assert places(project.edit({"tsconfig.json": OPTIONS.format('"strict": true "noEmit": true')}).new) == [
        ("tsconfig.json", 5)
    ]


@pytest.mark.parametrize("server", TYPESCRIPT)
def test_errors_of_extended_and_referenced_configurations_are_told(checked, server):
    project = checked(
        f"""--- tsconfig.json
{{"files": [], "references": [{{"path": "./tsconfig.app.json"}}]}}
--- tsconfig.app.json
{{
  "extends": "./shared/base"
}}
--- shared/base.json
{OPTIONS.format('"nope": true')}--- a.ts
export const one = 1;
""",
        server,
    )
    (error,) = project.check("a.ts").diagnostics
    assert (error.path, error.range.start.line) == ("tsconfig.app.json", 2)
    assert error.message.startswith("In shared/base.json:5: Unknown compiler option 'nope'")


@pytest.mark.parametrize(
    ("server", "name", "right", "wrong"),
    [
        ("ty", "pyproject.toml", "[project]\nname = 'a'\n", "[project]\nname = a\n"),
        ("ty", "pyproject.toml", "[tool.ty.src]\nexclude = []\n", "[tool.ty.src]\nexclud = []\n"),
        pytest.param(
            *("pyright", "pyrightconfig.json", '{\n"typeCheckingMode": "basic"}', '{\n"typeCheckingMode": "basik"}'),
            marks=pytest.mark.toolchains,
        ),
    ],
)
def test_an_edit_that_breaks_pythons_configuration_is_told(checked, server, name, right, wrong):
    project = checked(f"--- a.py\nx = 1\n--- {name}\n{right}", server)
    assert places(project.edit({name: wrong}).new) == [(name, 2)], project.text
    assert places(project.check("a.py").diagnostics) == [(name, 2)]
    assert project.edit({name: right}).fixed == 1
    assert project.check("a.py").status == "clean"


@pytest.mark.toolchains
def test_a_broken_cargo_manifest_is_an_error_in_it(checked):
    manifest = "[package]\nname = 'a'\nversion = '0.1.0'\n"
    project = checked(f"--- Cargo.toml\n{manifest}--- src/lib.rs\n", "rust-analyzer")
    assert places(project.edit({"Cargo.toml": manifest + "edition = \n"}).new) == [("Cargo.toml", 4)]
    assert places(project.check("src/lib.rs").diagnostics) == [("Cargo.toml", 4)]


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [("a.json", "[]", 1), ("a.json", "[" * 100_000, 1), ("a.toml", "a = 1\nb = [\n", 2), ("a.toml", "a=1\na=2\n", 2)],
)
def test_unreadable_settings_give_one_error_at_their_line(name, text, line):
    assert places(configurations.syntax_errors(name, text)) == [(name, line)]
