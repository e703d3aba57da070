import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from support import write_project

FOLDERS = """
    --- my app/.git/HEAD
    ref: refs/heads/main
    --- my app/prices.py
    def total_price(amount: int) -> int:
        return amount * 2
    --- my app/shop/checkout.py
    from prices import total_price

    def checkout() -> int:
        return total_price(3)
    --- shared lib/notes.txt
    shared notes
    --- later lib/notes.txt
    --- reference/.git/HEAD
    ref: refs/heads/main
    --- reference/manual.txt
    the manual
    --- elsewhere/notes.txt
    --- my home/.profile
"""


@pytest.fixture
def places():
    """A project, a throwaway home and four other folders. Not under /tmp, which dsh and Codex leave writable."""
    base = write_project(Path(tempfile.mkdtemp(prefix="bearings-hosts-", dir="/var/tmp")).resolve(), FOLDERS)
    yield SimpleNamespace(
        base=base,
        app=base / "my app",
        home=base / "my home",
        shared=base / "shared lib",
        later=base / "later lib",
        reference=base / "reference",
        elsewhere=base / "elsewhere",
    )
    shutil.rmtree(base, ignore_errors=True)
