"""A C or C++ file's facts: its includes and macros, then its code, once for each choice of `#if` branches."""

from __future__ import annotations

import re

from bearings.facts import kinds
from bearings.languages.cpp import keys
from bearings.languages.cpp.conditionals import Conditionals
from bearings.languages.cpp.declarations import DeclarationReader
from bearings.languages.cpp.macros import expand
from bearings.languages.cpp.source import Source, comment_text, directive_rows, without_comments
from bearings.languages.cpp.symbols import Owner
from bearings.languages.cpp.tokens import Tokens, repaired
from bearings.languages.cpp.words import is_name
from bearings.languages.language import SourceFile
from bearings.languages.old.expressions import Name, Op
from bearings.languages.old.facts import Entry, Facts

MAX_TURNS = 4  # Each reads the file again. Branches beyond the fourth that share a body are reported as unparsed.
MAX_UNPARSED = 50  # Ranges. Enough to say where to look.
DIRECTIVE = re.compile(r'#\s*(?:define\s+(\w+)(\([^()]*\))?|(?:include|include_next|import)\s*(["<][^">\n]+))')
MAY_CALL = re.compile(r"\w\s*\(")
BOILERPLATE = re.compile(r"copyright|licen[cs]e|\(c\)|-\*-", re.IGNORECASE)


def extract(file: SourceFile, facts: Facts) -> None:
    text = Source(file.text)
    conditionals = Conditionals(text.directives)
    reader = DeclarationReader(file, facts, text)
    reader.unlikely = conditionals.unlikely
    facts.publish(keys.FILE + file.path.rpartition("/")[2], Entry("file", facts.file_id))
    facts.definitions[0].doc = _file_doc(text)
    try:
        _directives(reader, {row for branch in conditionals.dead for row in branch})
        _code(reader, file, conditionals)
    finally:
        if reader.local_names:
            facts.publish(keys.LOCALS + file.path, Entry("locals", data=list(reader.local_names)))
        facts.unparsed[:] = _merged(facts.unparsed)[:MAX_UNPARSED]


def _code(reader: DeclarationReader, file: SourceFile, conditionals: Conditionals) -> None:
    facts, text = reader.facts, reader.text
    unread: set[int] = set()
    for turn in range(MAX_TURNS):
        rows, left_out = conditionals.choose(text.rows, turn)
        fresh, unread = unread - left_out, unread & left_out if turn else left_out
        if turn and not fresh:
            continue
        before = _counts(facts)
        tokens = _balanced(rows, file, text, facts)
        reader.load(tokens)
        reader.begin_body(facts.file_id)
        reader.declarations(0, tokens.count)
        if turn:
            _keep_only({row + 1 for row in fresh}, facts, *before)
        if not unread:
            return
    facts.unparsed += [(row + 1, row + 1) for row in unread]


def _balanced(rows: list[list[str]], file: SourceFile, text: Source, facts: Facts) -> Tokens:
    expanded = expand(rows, file.macros)
    tokens = Tokens(expanded)
    if tokens.balanced:
        return tokens
    # A macro that opens or closes a brace may be another file's, whose name this one uses for something else.
    braceless = {name: class_ for name, class_ in file.macros.items() if "{" not in class_ and "}" not in class_}
    if len(braceless) < len(file.macros) and (tokens := Tokens(expand(rows, braceless))).balanced:
        return tokens
    rows, faults = repaired(expanded, text.lines)
    facts.unparsed += [(first + 1, last + 1) for first, last in faults]
    return Tokens(rows)


def _counts(facts: Facts) -> tuple[int, int, int, int]:
    return len(facts.definitions), len(facts.entries), len(facts.sites), len(facts.unparsed)


def _keep_only(lines: set[int], facts: Facts, definitions: int, entries: int, sites: int, unparsed: int) -> None:
    """Of the facts that a later turn added, drop those that an earlier one has found."""
    added = iter(facts.sites[sites:])
    new_sites = [site for site in zip(added, added, added, added, strict=True) if site[2] in lines]
    known = {definition.id for definition in facts.definitions[:definitions]}
    needed = {site[1] for site in new_sites} - known
    kept = [item for item in facts.definitions[definitions:] if item.line in lines or item.id in needed]
    new_ids = {definition.id for definition in kept} - known
    facts.definitions[definitions:] = kept
    facts.entries[entries:] = [item for item in facts.entries[entries:] if item[1].id in new_ids]
    facts.sites[sites:] = [number for site in new_sites for number in site]
    facts.unparsed[unparsed:] = [span for span in facts.unparsed[unparsed:] if span[0] in lines]


def _directives(reader: DeclarationReader, dead_rows: set[int]) -> None:
    facts, text, path = reader.facts, reader.text, reader.path
    includes = []
    previous = ""
    for row, last, directive in text.directives:
        match = DIRECTIVE.match(directive)
        guarded, previous = previous, directive
        if match is None or row in dead_rows:
            continue
        name, parameters, include = match.groups()
        if include:
            if reader.in_source or row not in reader.unlikely:  # A header often picks among one for each platform.
                includes.append(include)
            facts.site(kinds.IMPORTS, facts.file_id, row + 1, Op("include", (include,)))
            continue
        value = directive[match.end() :]
        if not parameters and guarded.startswith("#ifndef") and guarded.split()[1:2] == [name] and not value.strip():
            continue
        doc = text.comment_above(row) if row - 1 in text.comments else ""
        if "/" in value:
            code = without_comments(directive)
            doc = doc or (comment_text(directive[len(code.rstrip()) :].strip()) if last == row else "")
            directive = code
        signature = directive.replace("\\\n", " ") if last > row else directive
        reader.is_unlikely = row in reader.unlikely
        flags = kinds.UNLIKELY * reader.is_unlikely
        id_ = facts.define(f"{path} macro {name}", "macro", "", name, row + 1, last + 1, signature, doc, flags)
        is_code = "(" in value and MAY_CALL.search(value) is not None
        if parameters or is_code:
            entry = Entry("macro", id_, flags=keys.TAKES_ARGUMENTS if parameters else 0)
            reader.publish(name, entry)
            if is_code or "*" in value:
                _macro_body(reader, id_, row + match[0].count("\n"), parameters or "", value)
                entry.type = facts.inline(reader.last_value) if parameters and ";" not in value else None
        elif not name.isupper() and is_name(other := without_comments(value).strip()) and other != name:
            reader.publish(name, Entry("using", type=Name("", other)))
    if includes:
        facts.publish(keys.INCLUDES + path, Entry("includes", data=includes))


def _macro_body(reader: DeclarationReader, macro: int, row: int, parameters: str, body: str) -> None:
    """Read a macro's body for its calls. What it declares has no name until it is expanded, so that is dropped."""
    facts = reader.facts
    rows = directive_rows(body)
    if "#" in body:
        rows = [_without_pasting(tokens) for tokens in rows]
    rows[0][:0] = ["{", "="]
    rows[-1] += [";", "}"]
    tokens = Tokens(rows, row)
    if not tokens.balanced:
        tokens = Tokens(repaired(rows, ())[0], row)
    definitions, entries, sites, unparsed = _counts(facts)
    reader.load(tokens)
    reader.begin_body(macro)
    reader.owner = Owner(in_function=True)
    for name in ["__VA_ARGS__", *directive_rows(parameters.replace("\n", " "))[0][1::2]]:
        if name.isidentifier():
            reader.bind(name, None)
    reader.last_value = None
    reader.statements(2, tokens.count - 1)
    reader.owner, reader.types = Owner(), {}
    reader.enter("")
    if len(facts.definitions) > definitions:
        added = iter(facts.sites[sites:])
        found = [site for site in zip(added, added, added, added, strict=True) if site[0] == kinds.CALLS]
        facts.sites[sites:] = [number for kind, _, line, index in found for number in (kind, macro, line, index)]
    del facts.definitions[definitions:], facts.entries[entries:], facts.unparsed[unparsed:]


def _without_pasting(tokens: list[str]) -> list[str]:
    """A name that is pasted together is as unknown as an argument, and one that is quoted is a string."""
    result: list[str] = []
    previous = ""
    for token in tokens:
        if previous == "##" and token.isidentifier() and result and result[-1].isidentifier():
            result[-1] = "__VA_ARGS__"
        elif token != "#" and token != "##":
            result.append('"' if previous == "#" and token.isidentifier() else token)
        previous = token
    return result


def _file_doc(text: Source) -> str:
    """The first comment that is neither a licence nor attached to code."""
    for last, (first, comment) in text.comments.items():
        if any(text.code[: first + 1]) or text.code[last + 1 : last + 2] > [""]:
            break
        if not BOILERPLATE.search(comment):
            return comment_text(comment)
    return ""


def _merged(ranges: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for first, last in sorted(ranges):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(last, merged[-1][1])
        else:
            merged.append((first, max(first, last)))
    return merged
