"""The languages that can be checked, and their servers in order of preference."""

import os
from typing import Any

from msgspec import Struct


class Language(Struct, frozen=True, kw_only=True):
    name: str
    extensions: dict[str, str]
    """Each with the protocol's identifier of its language."""
    markers: tuple[str, ...] = ()
    """The files that mark a project's root."""
    manifests: tuple[str, ...] = ()
    """Patterns for the names of files that configure the server, which is restarted when one changes."""
    in_graph: bool = True
    batch: int = 24
    """Files checked in one go: few enough that an edit's delta never waits long behind them."""


class Server(Struct, frozen=True, kw_only=True):
    name: str
    language: str
    programs: tuple[str, ...]
    arguments: tuple[str, ...] = ()
    install: str
    driver: str = "generic"
    """How its final results are obtained: a key of `drivers.DRIVERS`."""
    runs_project_code: bool = False
    initialization_options: dict[str, Any] = {}
    settings: dict[str, Any] = {}


C_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp")

# The servers' codes for an import or include that they cannot find. What is used through it goes unchecked.
UNRESOLVED_IMPORT = (
    *("reportMissingImports", "unresolved-import", "import-not-found"),
    *("TS2307", "TS2792", "TS7016", "pp_file_not_found", "E0432", "E0433"),
)

# A system's npm keeps its global packages where only root can write.
_NPM = "npm install -g --prefix ~/.local"

LANGUAGES = (
    Language(
        name="python",
        extensions={".py": "python", ".pyi": "python"},
        markers=("pyrightconfig.json", "ty.toml", "pyproject.toml", "setup.py", "setup.cfg"),
        manifests=("pyrightconfig.json", "ty.toml", "pyproject.toml"),
    ),
    Language(
        name="typescript",
        extensions={
            **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
            **dict.fromkeys((".js", ".mjs", ".cjs"), "javascript"),
            ".tsx": "typescriptreact",
            ".jsx": "javascriptreact",
        },
        markers=("tsconfig.json", "jsconfig.json"),
        manifests=("tsconfig*.json", "jsconfig*.json", "package.json"),
    ),
    Language(
        name="cpp",
        extensions={".c": "c", **dict.fromkeys((".cc", ".cpp", ".cxx", ".c++", *C_HEADERS), "cpp")},
        manifests=("compile_commands.json", "compile_flags.txt", ".clangd"),
        batch=2,
    ),
    Language(
        name="rust",
        extensions={".rs": "rust"},
        markers=("Cargo.toml",),
        manifests=("Cargo.toml", "Cargo.lock"),
        batch=300,  # One run of Cargo answers for all.
    ),
)

ALIASES = {"javascript": "typescript", "c": "cpp", "c++": "cpp"}

SERVERS = (
    Server(
        name="pyright",
        language="python",
        programs=("pyright-langserver",),
        arguments=("--stdio",),
        install=f"{_NPM} pyright",
        driver="pyright",
    ),
    Server(
        name="basedpyright",
        language="python",
        programs=("basedpyright-langserver",),
        arguments=("--stdio",),
        install="pipx install basedpyright",
        driver="pyright",
    ),
    Server(
        name="ty", language="python", programs=("ty",), arguments=("server",), install="pipx install ty", driver="ty"
    ),
    Server(
        name="typescript-language-server",
        language="typescript",
        programs=("typescript-language-server",),
        arguments=("--stdio",),
        install=f"{_NPM} typescript-language-server typescript@5",
        driver="tsserver",
        runs_project_code=True,  # It prefers the project's own copy of TypeScript.
        initialization_options={"disableAutomaticTypingAcquisition": True, "tsserver": {"useSyntaxServer": "never"}},
    ),
    Server(
        name="tsc",
        language="typescript",
        programs=("tsc",),
        arguments=("--lsp", "--stdio"),
        install=f"{_NPM} typescript@7",
        driver="tsc",
        settings={
            section: {
                "disableAutomaticTypeAcquisition": True,
                "tsserver": {"automaticTypeAcquisition": {"enabled": False}},
            }
            for section in ("js/ts", "typescript")
        },
    ),
    Server(
        name="clangd",
        language="cpp",
        programs=("clangd", *(f"clangd-{version}" for version in range(25, 13, -1))),
        arguments=("--background-index=false", "--clang-tidy=false", "--use-dirty-headers", "--log=error"),
        install=(
            "sudo apt install clangd (without root: conda install -c conda-forge clang-tools; "
            "macOS: xcode-select --install)"
        ),
        driver="clangd",
    ),
    Server(
        name="rust-analyzer",
        language="rust",
        programs=("rust-analyzer",),
        install="rustup component add rust-analyzer rust-src",
        driver="rust",
        runs_project_code=True,  # Build scripts and procedural macros.
    ),
)


def may_include(text: object, path: str) -> bool:
    """Whether a C or C++ text may include a file: any header, at one remove or more, but a source file only by name."""
    return path.lower().endswith(C_HEADERS) or (isinstance(text, str) and os.path.basename(path) in text)
