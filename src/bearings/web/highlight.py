"""Source as coloured pieces of text. They travel as data, so the page never parses markup.

Pygments runs in a child process: some texts keep one of its patterns busy for minutes, and with it the interpreter.
"""

from __future__ import annotations

import json
import os
import sys

from msgspec import Struct

from bearings.platform import processes

MAX_CPU_SECONDS = 3.0  # Many thousand lines. The page shows the plain text meanwhile.


class Highlighted(Struct):
    lines: list[list[list[str]]]
    """For each of the text's first lines, its pieces as `[style, text]`. The lines after these stay plain."""


def highlight(path: str, text: str) -> Highlighted:
    # Ctrl-C would make it print a traceback; it ends soon by itself.
    with processes.start_tree(
        [sys.executable, "-E", "-P", "-m", "bearings.web.lexing"], cwd=os.sep, stderr=None
    ) as child:
        output, _ = child.communicate(json.dumps([os.path.basename(path), text, MAX_CPU_SECONDS]).encode())
    whole_lines = output.split(b"\n")[:-1]
    return Highlighted([json.loads(line) for line in whole_lines])
