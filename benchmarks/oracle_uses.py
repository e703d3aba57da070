#!/usr/bin/env python3
"""Write a language server's answer to "who uses this type, field, constant or enumerator?" for a sample of a tree.

Needs Pygments and the server on PATH; for C and C++, a compile_flags.txt in ROOT. Each word that bears a sampled name
is asked for its definition: it is a use, a namesake, or (where the server does not know) not graded.
Usage: oracle_uses.py LANGUAGE ROOT [GLOB,...] | gzip > truth/NAME.uses.jsonl.gz
"""

import itertools
import json
import random
import re
import subprocess
import sys
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlparse

from pygments.lexers import get_lexer_by_name
from pygments.token import Name

SETUPS = {
    "python": ("**/*.py", ["pyright-langserver", "--stdio"]),
    "typescript": ("**/*.ts", ["typescript-language-server", "--stdio"]),
    "rust": ("src/**/*.rs", ["rust-analyzer"]),
    "c": ("**/*.c,**/*.h", ["clangd", "--background-index=0", "--log=error"]),
    "cpp": ("**/*.cc,**/*.cpp,**/*.h", ["clangd", "--background-index=0", "--log=error"]),
}
TYPES, VALUES, CONTAINERS = {5, 10, 11, 23, 26}, {7, 8, 13, 14, 22}, {2, 3, 5, 10, 11, 19, 23}  # LSP's symbol kinds
SAMPLE = 400
LANGUAGE, ROOT = sys.argv[1], Path(sys.argv[2]).resolve()
GLOBS, COMMAND = SETUPS[LANGUAGE]
server = subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, cwd=ROOT)
ids = itertools.count(1)


def send(**message) -> None:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()


def receive() -> dict:
    headers = b"".join(iter(server.stdout.readline, b"\r\n"))
    message = json.loads(server.stdout.read(int(re.search(rb"Length: (\d+)", headers)[1])))
    if "method" in message and "id" in message:
        send(id=message["id"], result=None)
    return message


def ask(method: str, params: dict):
    send(id=(number := next(ids)), method=method, params=params)
    while "method" in (reply := receive()) or reply["id"] != number:
        pass
    return reply.get("result") or []


@contextmanager
def opened(file: Path):
    document = {"uri": file.as_uri()}
    text = file.read_text(errors="replace")
    send(
        method="textDocument/didOpen",
        params={"textDocument": {**document, "languageId": LANGUAGE, "version": 1, "text": text}},
    )
    yield {"textDocument": document}, text
    send(method="textDocument/didClose", params={"textDocument": document})


def declared(symbols: list[dict]):
    for symbol in symbols:
        if symbol["kind"] in TYPES | VALUES and symbol["name"].isidentifier():
            yield symbol["name"], symbol["selectionRange"]["start"]["line"] + 1, symbol["kind"] in TYPES
        if symbol["kind"] in CONTAINERS:
            yield from declared(symbol.get("children", []))


def words(text: str):
    for offset, kind, word in get_lexer_by_name(LANGUAGE).get_tokens_unprocessed(text):
        if kind in Name:
            yield word, offset


def main() -> None:
    ask("initialize", {
        "processId": None,
        "rootUri": ROOT.as_uri(),
        "workspaceFolders": [{"uri": ROOT.as_uri(), "name": ROOT.name}],
        "capabilities": {
            "textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}},
            "experimental": {"serverStatusNotification": True},
        },
        "initializationOptions": {
            "checkOnSave": False, "cargo": {"buildScripts": {"enable": False}},
            "tsserver": {"useSyntaxServer": "never"}, "disableAutomaticTypingAcquisition": True,
        },
    })  # fmt: skip
    send(method="initialized", params={})
    while LANGUAGE == "rust" and not (receive().get("params") or {}).get("quiescent"):
        pass
    files = sorted({file for glob in (sys.argv[3:] or [GLOBS])[0].split(",") for file in ROOT.glob(glob)})
    symbols = set()
    for file in files:
        with opened(file) as (document, _):
            symbols |= {(file, *symbol) for symbol in declared(ask("textDocument/documentSymbol", document))}
    sample = random.Random(0).sample(sorted(symbols), min(SAMPLE, len(symbols)))
    names, meanings = {name for _, name, _, _ in sample}, defaultdict(list)
    for file in files:
        with opened(file) as (document, text):
            for word, offset in words(text):
                if word in names:
                    row, before = text.count("\n", 0, offset), text[text.rfind("\n", 0, offset) + 1 : offset]
                    position = {"line": row, "character": len(before.encode("utf-16-le")) // 2}
                    found = ask("textDocument/definition", {**document, "position": position})
                    places = {(Path(unquote(urlparse(f["uri"]).path)), f["range"]["start"]["line"] + 1) for f in found}
                    meanings[word].append(((file, row + 1), places))
    for file, name, line, is_type in sorted(sample):
        rivals = {(f, n) for f, other, n, _ in symbols if other == name} - {(file, line)}
        uses, namesakes, ungraded = set(), set(), {(file, line)}
        for site, places in meanings[name]:
            if (file, line) in places and site not in rivals:
                uses.add(site)
            elif (
                (places and (file, line) not in places and not is_type and not places & rivals)
                or (places and all(not path.is_relative_to(ROOT) for path, _ in places))
                or (places and places <= rivals and LANGUAGE not in ("c", "cpp"))
                or (places and places <= rivals and not is_type and "extern" not in file.read_text(errors="replace"))
            ):
                namesakes.add(site)
            else:
                ungraded.add(site)
        if uses := uses - {(file, line)}:
            listed = [
                sorted((str(f.relative_to(ROOT)), n) for f, n in sites) for sites in (uses, namesakes - uses - ungraded)
            ]
            row = {"name": name, "path": str(file.relative_to(ROOT)), "line": line}
            print(json.dumps({**row, "uses": listed[0], "namesakes": listed[1]}))
    server.kill()


main()
