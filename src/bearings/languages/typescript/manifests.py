"""What `package.json` and `tsconfig.json` say about finding modules, as their entries hold it."""

from __future__ import annotations

from functools import lru_cache

from msgspec import Struct, msgpack

CACHED = 1024  # More than the packages of most workspaces; a miss only costs decoding.


class Package(Struct, frozen=True):
    main: list[str]
    exports: dict[str, list[str]]
    imports: dict[str, list[str]]
    dependencies: frozenset[str]
    links: dict[str, str]
    """The folders of the dependencies that are given by path."""


class Config(Struct, frozen=True):
    extends: list[str] = []
    references: list[str] = []
    folders: dict[str, list[str]] = {}
    """The options that name folders, such as `baseUrl`."""
    paths: dict[str, list[str]] | None = None
    is_unread: bool = False


def packed(manifest: Package | Config) -> bytes:
    return _ENCODER.encode(manifest)


@lru_cache(CACHED)
def package_in(manifest: bytes) -> Package:
    return msgpack.decode(manifest, type=Package)


@lru_cache(CACHED)
def config_in(manifest: bytes) -> Config:
    return msgpack.decode(manifest, type=Config)


_ENCODER = msgpack.Encoder(order="deterministic")
