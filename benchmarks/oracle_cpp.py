#!/usr/bin/env python3
"""Write clang's answer for every named call in a C or C++ tree (needs `pip install libclang`).

Usage: oracle_cpp.py ROOT 'SOURCE_GLOB,...' [COMPILER_FLAG...] | gzip > truth/NAME.jsonl.gz
SAMPLE=N grades one source in N.
"""

import ctypes
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path
from zlib import crc32

from clang import cindex
from clang.cindex import CursorKind

FUNCTIONS = {CursorKind.FUNCTION_DECL, CursorKind.CXX_METHOD, CursorKind.FUNCTION_TEMPLATE}
NAMES = {CursorKind.DECL_REF_EXPR, CursorKind.MEMBER_REF_EXPR}
WORD = re.compile(rb"\w+")
ROOT = Path(sys.argv[1]).resolve()
SAMPLE = int(os.environ.get("SAMPLE", 1))
os.chdir(ROOT)


@cache
def relative(path: str) -> str | None:
    resolved = Path(path).resolve()
    return str(resolved.relative_to(ROOT)) if resolved.is_relative_to(ROOT) else None


@cache
def text(path: str) -> bytes:
    return Path(path).read_bytes()


def written_at(location: cindex.SourceLocation) -> tuple[str | None, int, int]:
    """Where a token was typed: inside a macro's argument, not at the macro's name."""
    file, line, offset = cindex.c_object_p(), ctypes.c_uint(), ctypes.c_uint()
    cindex.conf.lib.clang_getFileLocation(location, ctypes.byref(file), ctypes.byref(line), None, ctypes.byref(offset))
    return relative(cindex.File(file).name) if file else None, line.value, offset.value


def descendants(top: cindex.Cursor):
    stack = [top]
    while stack:
        cursor = stack.pop()
        with suppress(ValueError):  # a kind newer than the bindings
            yield cursor, cursor.kind
        stack.extend(cursor.get_children())


def callee_of(call: cindex.Cursor) -> cindex.Cursor | None:
    cursor = next(call.get_children(), None)
    while cursor is not None and cursor.kind == CursorKind.UNEXPOSED_EXPR:
        cursor = next(cursor.get_children(), None)
    return cursor if cursor is not None and cursor.kind in NAMES else None


def lineage(function: cindex.Cursor | None) -> tuple[str, ...]:
    """A function's identity, then those of the templates it came from: the first one written down is the target."""
    if function is None:
        return ()
    return function.get_usr(), *lineage(cindex.conf.lib.clang_getSpecializedCursorTemplate(function))


def main() -> None:
    builtin = subprocess.check_output(["gcc", "-print-file-name=include"], text=True).strip()
    flags = ["-ferror-limit=0", "-isystem", builtin, *sys.argv[3:]]
    places, calls, bodies = defaultdict(set), defaultdict(set), defaultdict(set)
    walked = set()  # a header is walked once, not once for each source that includes it
    for source in sorted(p for glob in sys.argv[2].split(",") for p in Path().glob(glob)):
        if crc32(bytes(source)) % SAMPLE:
            continue
        dialect = ["-xc", "-std=gnu11"] if source.suffix == ".c" else ["-xc++", "-std=c++17"]
        unit = cindex.Index.create().parse(str(source), dialect + flags)
        errors = [d for d in unit.diagnostics if d.severity >= d.Error and "intrin" not in str(d)]
        if errors:
            print(f"skipped {source}: {errors[0].spelling}", file=sys.stderr)
            continue
        for top in unit.cursor.get_children():
            if not (top.location.file and (file := relative(top.location.file.name))):
                continue
            if (key := (file, top.location.offset, top.get_usr())) in walked:
                continue
            walked.add(key)
            for cursor, kind in descendants(top):
                if kind in FUNCTIONS:
                    path, line, _ = written_at(cursor.location)
                    if path:
                        places[cursor.get_usr()].add((path, line))
                        if cursor.is_definition():
                            bodies[path].add((cursor.extent.start.line, cursor.extent.end.line))
                elif kind == CursorKind.CALL_EXPR and (callee := callee_of(cursor)) is not None:
                    target = callee.referenced
                    if target is None or target.kind not in FUNCTIONS:
                        continue
                    name = target.spelling
                    path, line, offset = written_at(callee.location)
                    if path and (word := WORD.match(text(path), offset)) and word[0] == name.encode():
                        start = written_at(cursor.extent.start)[1]
                        inside = written_at(target.location)[0] is not None
                        calls[path, line, name, min(start, line)].add((inside, lineage(target)))
    for (path, line, name, start), targets in sorted(calls.items()):
        written = [next((places[usr] for usr in usrs if usr in places), ()) for _, usrs in targets]
        found = sorted({place for group in written for place in group})
        if found or not any(inside for inside, _ in targets):
            caller = min((first for first, last in bodies[path] if first <= line <= last), default=0)
            site = {"path": path, "from": start, "line": line, "name": name}
            print(json.dumps({**site, "caller_line": caller, "targets": found}))


main()
