"""Source as coloured pieces of text. They travel as data, so the page never parses markup.

Pygments runs in a child process: some texts keep one of its patterns busy for minutes, and with it the interpreter.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys

from msgspec import Struct

MAX_CPU_SECONDS = 3.0  # Many thousand lines. The page shows the plain text meanwhile.


class Highlighted(Struct):
    lines: list[list[list[str]]]
    """For each of the text's first lines, its pieces as `[style, text]`. The lines after these stay plain."""


def highlight(path: str, text: str) -> Highlighted:
    child = subprocess.run(
        [sys.executable, "-E", "-P", "-m", "bearings.web.lexing"],
        input=json.dumps([os.path.basename(path), text, MAX_CPU_SECONDS]).encode(),
        stdout=subprocess.PIPE,
        cwd=os.sep,
        start_new_session=True,  # Ctrl-C would make it print a traceback; it ends soon by itself.
    )
    *whole_lines, _ = child.stdout.split(b"\n")
    return Highlighted([json.loads(line) for line in whole_lines])
