"""Rust gets the errors that its real build gives. A toolchain's fault is one reason, with its remedy."""

import pytest
from support.language_servers import places

from bearings.client.build_variables import of_builds
from bearings.diagnostics.drivers import cfg

PACKAGE = "[package]\nname = '{}'\nversion = '0.1.0'\nedition = '2021'\n"
DEMO = "--- Cargo.toml\n" + PACKAGE.format("demo")


def gated(text, *options, macros=""):
    """The lines that are left out, given some options."""
    gates = [gate for gate in cfg.gates(text, cfg.gating_macros(macros)) if not gate.condition.holds(options)]
    return {line for gate in gates for line in range(gate.first, gate.last + 1)}


def test_a_gate_covers_its_item_and_no_more():
    text = """\
// #[cfg(windows)]
const TEXT: &str = r#"#[cfg(windows)] "#;
#[cfg(windows)] // out
#[inline] // out
fn pair<A, B>(a: A) -> Result<A, B> { // out
    let brace = '}'; // out
} // out
struct Config<'a> {
    #[cfg(not(unix))] handle: &'a u8, // out
    #[cfg(all(unix, any(feature = "a", feature = "b")))] kept: u8,
}
fn run(kind: Kind) {
    match kind {
        #[cfg(feature = "c")] Kind::C { .. } => { // out
        } // out
        _ => {}
    }
}
cfg_if::cfg_if! {
    if #[cfg(unix)] {
        mod unix;
    } else if #[cfg(feature = "a")] { // out
        mod other; // out
    } else { // out
    } // out
}
cfg_net! { // out
    mod net; // out
} // out
mod inner {
    #![cfg(target_os = "none")] // out
} // out
fn last() {}
"""
    macros = 'macro_rules! cfg_net { ($($item:item)*) => { $( #[cfg(feature = "net")] $item )* } }'
    marked = {number for number, line in enumerate(text.split("\n"), 1) if line.endswith("// out")}
    assert gated(text, "unix", 'feature="a"', macros=macros) == marked


@pytest.mark.parametrize("text", ["#[cfg(", "#[cfg(all(,=", "if #[cfg(a)]", "#![cfg()]", "#[cfg(" + "not(" * 5000])
def test_half_typed_conditions_are_read_to_the_end(text):
    assert gated(text) <= {1}


def test_variables_that_builds_read_reach_the_daemon_and_no_others():
    wanted = ["OPENSSL_DIR", "OPENSSL_LIB_DIR", "PKG_CONFIG_PATH", "CC_aarch64_unknown_linux_gnu", "LIBCLANG_PATH"]
    others = ["GITHUB_TOKEN", "DATABASE_URL", "GIT_DIR", "CLAUDE_PROJECT_DIR", "PYTHONPATH", "XDG_RUNTIME_DIR"]
    assert list(of_builds(dict.fromkeys([*wanted, *others], "x"))) == wanted


@pytest.mark.toolchains
def test_a_program_without_std_is_checked_without_the_test_harness(checked):
    firmware = "#![no_std]\n#![no_main]\n#[panic_handler]\nfn stop(_: &core::panic::PanicInfo) -> ! { loop {} }\n"
    project = checked(
        "--- Cargo.toml\n[workspace]\nmembers = ['firmware', 'host']\nresolver = '2'\n[profile.dev]\npanic = 'abort'\n"
        f"--- firmware/Cargo.toml\n{PACKAGE.format('firmware')}--- firmware/src/main.rs\n{firmware}"
        f"--- host/Cargo.toml\n{PACKAGE.format('host')}--- host/src/lib.rs\n--- host/tests/a.rs\n",
        "rust-analyzer",
    )
    assert project.check("firmware/src/main.rs", "host/tests/a.rs").status == "clean", project.text
    delta = project.edit({"firmware/src/main.rs": firmware + "const N: u8 = true;\n", "host/tests/a.rs": "nope!();\n"})
    assert places(delta.new) == [("firmware/src/main.rs", 5), ("host/tests/a.rs", 1)]


@pytest.mark.toolchains
def test_a_build_script_may_write_into_a_copy_of_its_tree_and_gets_its_variables(checked, monkeypatch, tmp_path):
    script = """\
fn main() {
    println!("cargo:rerun-if-env-changed=OPENSSL_DIR");
    let folder = std::env::var("OPENSSL_DIR").expect("no OpenSSL");
    let version = std::fs::read_to_string(folder + "/include/version.h").unwrap();
    std::fs::write("src/made.rs", format!("pub const V: u8 = {version};")).unwrap();
    std::fs::write("src/kept.rs", "pub const K: u8 = 1;").unwrap();
}
"""
    library = "mod made;\nmod kept;\npub fn sum() -> u8 { made::V + kept::K }\n"
    monkeypatch.delenv("OPENSSL_DIR", raising=False)
    project = checked(f"{DEMO}--- build.rs\n{script}--- src/kept.rs\n--- src/lib.rs\n{library}", "rust-analyzer")
    report = project.check("src/lib.rs")
    assert (report.status, report.diagnostics) == ("could_not_check", [])
    assert "reads OPENSSL_DIR" in project.text and "[env] in .cargo/config.toml" in project.text

    (tmp_path / "ssl/include").mkdir(parents=True)
    (tmp_path / "ssl/include/version.h").write_text("3")
    monkeypatch.setenv("OPENSSL_DIR", str(tmp_path / "ssl"))
    assert project.check("src/lib.rs").status == "clean", project.text
    assert places(project.edit({"src/lib.rs": library.replace("::V", "::W")}).new) == [("src/lib.rs", 3)]
    assert project.edit({"src/lib.rs": library}).fixed == 1
    assert not (project.root / "src/made.rs").exists() and (project.root / "src/kept.rs").read_text() == ""


@pytest.mark.toolchains
@pytest.mark.parametrize(
    ("files", "remedy"),
    [
        ("[dependencies]\nnot-downloaded = '1'\n", "cargo fetch"),
        ("--- .cargo/config.toml\n[build]\ntarget = 'thumbv7em-none-eabi'\n", "rustup target add thumbv7em-none-eabi"),
    ],
)
def test_a_missing_part_of_the_toolchain_is_one_cause_not_many_errors(checked, files, remedy):
    library = "#[derive(Clone)]\npub struct A(Option<not_downloaded::B>);\n"
    project = checked(f"{DEMO}{files}--- src/lib.rs\n{library}", "rust-analyzer")
    report = project.check("src/lib.rs")
    assert (report.status, report.diagnostics) == ("could_not_check", [])
    assert remedy in project.text
    assert [trouble for trouble in project.troubles() if remedy in trouble]


@pytest.mark.toolchains
def test_a_benchmark_for_nightly_rust_is_not_checked_and_spoils_nothing(checked):
    project = checked(
        f"{DEMO}--- src/lib.rs\n--- benches/b.rs\n#![feature(test)]\nextern crate test;\n", "rust-analyzer"
    )
    report = project.check("src/lib.rs", "benches/b.rs")
    assert (report.diagnostics, report.files_checked) == ([], 1)
    assert [each.reason for each in report.unchecked] == ["this benchmark needs a nightly Rust"]


@pytest.mark.toolchains
def test_without_the_standard_librarys_source_only_the_compiler_is_believed(checked, monkeypatch, tmp_path):
    monkeypatch.setenv("RUST_SRC_PATH", str(tmp_path))
    user = 'pub fn run() -> Vec<u8> { for n in 0..2 { println!("{n}"); } vec![1] }\n'
    project = checked(f"{DEMO}--- src/lib.rs\nmod a;\nuse nope::x;\n--- src/a.rs\n{user}", "rust-analyzer")
    assert places(project.check("src/lib.rs", "src/a.rs").diagnostics) == [("src/lib.rs", 2)]
    assert [trouble for trouble in project.troubles() if "rustup component add rust-src" in trouble]
