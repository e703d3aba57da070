"""What is kept of a `Cargo.toml`."""

from msgspec import Struct, msgpack


class Dependency(Struct, frozen=True, array_like=True):
    package: str
    is_renamed: bool
    path: str
    version: str
    is_inherited: bool
    """From the workspace."""


class Manifest(Struct, frozen=True, array_like=True):
    name: str
    version: str
    is_2015_edition: bool
    library: str
    library_path: str
    targets: list[str]
    """The paths of the binaries, tests, examples and benchmarks that it lists."""
    features: dict[str, list[str]]
    """Each with those that it enables."""
    default_features: list[str]
    dependencies: dict[str, Dependency]
    """By the name that source code would use, like the two tables below."""
    workspace_path: str
    is_workspace: bool
    workspace_dependencies: dict[str, Dependency]
    patches: dict[str, Dependency]


def pack(manifest: Manifest) -> bytes:
    return msgpack.encode(manifest)


def unpack(packed: bytes) -> Manifest:
    return msgpack.decode(packed, type=Manifest)
