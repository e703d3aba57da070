"""Opens files safely, and replaces them so that a reader sees the old one or the new one, never a part."""

from __future__ import annotations

import io
import os


def open_unfollowed(path: str) -> io.FileIO:
    """For reading. A symbolic link raises OSError, and a named pipe does not wait for a writer."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        return io.FileIO(descriptor)
    except OSError:  # It is a folder.
        os.close(descriptor)
        raise


def write_whole(path: str, content: bytes, *, mode: int = 0o600, durable: bool = False) -> None:
    """Create or replace a file. A `durable` one is whole after a power cut too."""
    draft = os.path.join(os.path.dirname(path), f".bearings-{os.urandom(8).hex()}")
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            if mode != 0o600:
                os.fchmod(descriptor, mode)
            if durable:
                os.fsync(descriptor)
        replace(draft, path)
    except BaseException:
        os.unlink(draft)
        raise


def replace(draft: str, path: str) -> None:
    """Put a finished file in another's place, which may be open or mapped."""
    os.replace(draft, path)


def replace_with_link(path: str, target: str) -> None:
    os.symlink(target, draft := f"{path}.{os.getpid()}")
    replace(draft, path)


def sync_folder(path: str) -> None:
    """Make the replacements in a folder last through a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
