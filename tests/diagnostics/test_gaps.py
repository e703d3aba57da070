"""Edited lines that the checker never compiled are checked in another configuration, or named."""

import subprocess

import pytest
from support.language_servers import places

from bearings.diagnostics.gaps import edited_lines

PORTABLE = "int both;\n#ifdef _WIN32\nint windows;\n#if 1\nint inner;\n#endif\n#else\nint other;\n#endif\n"
MANIFEST = "[package]\nname = 'demo'\nversion = '0.1.0'\nedition = '2021'\n[features]\n"


def reasons(answer):
    return [(each.path, each.reason) for each in answer.unchecked]


def test_edited_lines_are_the_new_ones_and_those_after_a_deletion():
    assert edited_lines("a\nb\nc\nd\ne\n", "a\nB\nc\ne\n") == {2, 4}
    assert edited_lines("a\n", "a\n") == set()


@pytest.mark.parametrize("name", ["a.c", "a.cc"])
def test_an_edit_under_an_inactive_if_is_named_and_any_other_is_not(checked, name):
    project = checked(f"--- compile_flags.txt\n--- {name}\n{PORTABLE}", "clangd")
    left_out = "lines 3-6 were not compiled: an #if leaves that code out with this project's flags"
    report = project.check(name)
    assert (report.status, report.notes) == ("clean", [f"In {name}, {left_out}."])
    text = PORTABLE.replace("other", "another").replace("both", "each")
    project.edit({name: text})
    assert project.text == ""
    text = text.replace("int inner", "nope inner")
    assert reasons(project.edit({name: text})) == [(name, left_out)]
    assert project.check(name).status == "could_not_check"
    project.edit({name: text + "int more;\n"})
    assert project.text == ""


def test_uncommitted_lines_count_as_edited_after_a_restart(checked, tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project/a.c").write_text(PORTABLE)
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@b commit -qm a"):
        subprocess.run(["git", *command.split()], cwd=tmp_path / "project", check=True)
    project = checked("--- a.c\n" + PORTABLE.replace("int windows", "nope windows"), "clangd")
    assert project.ask("workspace_errors", scope="new").status == "could_not_check"
    assert "a.c: lines 3-6 were not compiled" in project.text


@pytest.mark.parametrize("server", ["tsc", pytest.param("typescript-language-server", marks=pytest.mark.toolchains)])
def test_a_declaration_file_is_named_only_under_skip_lib_check(checked, server):
    settings = '{{"compilerOptions": {{"lib": ["es5"], "skipLibCheck": {}}}}}'
    project = checked(f"--- tsconfig.json\n{settings.format('true')}\n--- api.d.ts\ntype A = 1;\n", server)
    ((path, reason),) = reasons(project.edit({"api.d.ts": "type A = Nope;\n"}))
    assert path == "api.d.ts" and "skipLibCheck" in reason
    project.write({"tsconfig.json": settings.format("false")})
    report = project.check("api.d.ts")
    assert (places(report.diagnostics), report.unchecked) == ([("api.d.ts", 1)], [])


GATED = """\
pub enum Kind { Plain }
pub fn name(kind: Kind) -> u8 { match kind { Kind::Plain => 0 } }
#[cfg(feature = "metrics")]
pub fn gauge() -> u32 { 1 }
#[cfg(not(feature = "std"))]
pub fn bare() -> u32 { 2 }
#[cfg(windows)]
pub fn windows() -> u32 { 3 }
#[cfg(feature = "disk")]
mod disk;
#[cfg(feature = "unstable")]
compile_error!("not ready");
#[cfg(feature = "unstable")]
pub fn soon() -> u32 { 4 }
"""


@pytest.mark.toolchains
def test_rust_is_compiled_with_the_features_that_an_edit_needs(checked):
    features = "default = ['std']\nstd = []\nmetrics = []\ndisk = []\nunstable = []\n"
    project = checked(f"--- Cargo.toml\n{MANIFEST}{features}--- src/lib.rs\n{GATED}--- src/disk.rs\n", "rust-analyzer")
    for number, line, flags in ((1, 4, "--features=metrics"), (2, 6, "--no-default-features")):
        delta = project.edit({"src/lib.rs": GATED.replace(f"{{ {number} }}", "{ true }")})
        assert (places(delta.new), delta.unchecked) == ([("src/lib.rs", line)], [])
        assert f"(with {flags})" in project.text
        assert project.edit({"src/lib.rs": GATED}).fixed == 1

    variant = GATED.replace("{ Plain }", '{ Plain, #[cfg(feature = "metrics")] Gauge }')
    assert places(project.edit({"src/lib.rs": variant}).new) == [("src/lib.rs", 2)]
    assert project.edit({"src/lib.rs": GATED}).fixed == 1
    assert places(project.edit({"src/disk.rs": "const N: u8 = true;\n"}).new) == [("src/disk.rs", 1)]
    assert project.edit({"src/disk.rs": "\n"}).fixed == 1

    delta = project.edit({"src/lib.rs": GATED.replace("{ 3 }", "{ true }")})
    assert reasons(delta) == [("src/lib.rs", "lines 7-8 were not compiled: cfg(windows) does not hold here")]
    delta = project.edit({"src/lib.rs": GATED.replace("{ 4 }", "{ 5 }")})
    assert delta.new == [] and "the crate cannot be built: not ready" in project.text
