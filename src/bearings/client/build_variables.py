"""The variables by which builds find their compilers, libraries and packages."""

from __future__ import annotations

import re
from collections.abc import Mapping

_OF_BUILDS = re.compile(
    r"""
      \w+_(DIR|DIRS|ROOT|HOME|PREFIX|STATIC|DYNAMIC|LIBS|NO_VENDOR|NO_PKG_CONFIG|TOOLCHAIN_FILE)
    | \w*(INCLUDE|LIBRARY|LIB|PREFIX|MODULE|CLANG|SRC|CUDA|VIRTUALENVS)_PATH | CPATH | \w*SYSROOT | SDKROOT
    | (HOST_|TARGET_)?(CC|CXX|AR|C(XX|PP)?FLAGS|LDFLAGS|PKG_CONFIG)(_\w+)?
    | RUSTFLAGS | CARGO_ENCODED_RUSTFLAGS | CARGO_BUILD_TARGET | RUSTUP_TOOLCHAIN | BINDGEN_EXTRA_CLANG_ARGS\w*
    | PROTOC(_INCLUDE)? | PYO3_(PYTHON|CONFIG_FILE|NO_PYTHON) | SQLX_OFFLINE
    | MACOSX_DEPLOYMENT_TARGET | GO(ROOT|PATH|MODCACHE|FLAGS|TOOLCHAIN|EXPERIMENT) | CGO_\w+
    """,
    re.VERBOSE,
)
# These say where a client stands, not what a build needs.
_OF_CLIENTS = ("GIT_", "XDG_RUNTIME_", "CLAUDE_", "CODEX_", "CURSOR_", "GEMINI_", "COPILOT_", "QWEN_", "BEARINGS_")


def of_builds(environment: Mapping[str, str]) -> dict[str, str]:
    names = [name for name in environment if _OF_BUILDS.fullmatch(name) and not name.startswith(_OF_CLIENTS)]
    return {name: environment[name] for name in names}
