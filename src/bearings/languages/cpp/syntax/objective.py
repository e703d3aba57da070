"""Rewrites Objective-C++ as the C++ that is nearest to it, and keeps each name on its line.

A method becomes `Class::firstKeyword(...)`, a message a call of that name, and a block a lambda. Interfaces go.
"""

from __future__ import annotations

import re

_SKIPPED = rb"""//[^\n]*+ | /\*.*?(?:\*/|\Z) | "(?:[^"\\\n]|\\.)*+"? | '(?:[^'\\\n]|\\.){1,4}' """
_PARENTHESES = rb"\( (?: [^()]++ | \( [^()]*+ \) )*+ \)"
_DECLARATIONS = re.compile(
    _SKIPPED
    + rb"""
    | (?P<include> \# [ \t]*+ import\b )
    | (?P<dropped> @(?:class|protocol|import|synthesize|dynamic) \s [\w\s,.=]*+ ;
        | @(?:interface|protocol) \s .*? (?:@end\b|\Z) | @end\b | @autoreleasepool\b | @finally\b | \b__block\b )
    | @implementation \s++ (?P<owner>\w++) (?: \s*+ (?: \( [^()]*+ \) | : \s*+ \w++ ) )? (?: \s*+ \{ [^{}]*+ \} )?
    | ^ [-+] \s*+ (?P<result> %b ) \s*+ (?P<method>\w++) (?P<rest> [^{};@]*+ ) ;? (?= \s*+ \{ )
    | (?P<value> @(?:selector|protocol|encode|available) \s*+ %b )
    | (?P<lock> @synchronized\b )
    | (?P<block> \^ \s*+ \w*+ \s*+ (?= (?: %b \s*+ )? \{ ) )
    | (?P<at> @ )
    """
    % (_PARENTHESES, _PARENTHESES, _PARENTHESES),
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_PARAMETER = re.compile(rb"(\n?) [ \t]{0,200}+ \w{0,200}+ : \s*+ (%b) (\s*+\w++)" % _PARENTHESES, re.VERBOSE)
_TOKEN = re.compile(_SKIPPED + rb"| \w++ | :: | \S", re.VERBOSE | re.DOTALL)
_BEFORE_A_VALUE = (b"return", b"else", b"in", b"do", b"throw", b"new", b"co_await", b"const", b"sizeof")


class _Bracket:
    def __init__(self, start: int, opener: bytes) -> None:
        self.start = start
        self.opener = opener
        self.is_message = False
        self.has_arguments = False


def as_cpp(text: bytes) -> bytes:
    return _with_calls_for_messages(_with_cpp_declarations(text))


def _with_cpp_declarations(text: bytes) -> bytes:
    pieces = []
    owner, end = b"", 0
    for match in _DECLARATIONS.finditer(text):
        new = match[0]
        if match["include"]:
            new = b"#include"
        elif match["method"]:
            found = _PARAMETER.findall(match["rest"])
            parameters = [b"%b %b %b" % (blank, kind[1:-1], name) for blank, kind, name in found]
            new = b"%b %b::%b(%b)" % (match["result"][1:-1], owner, match["method"], b",".join(parameters))
        elif match["value"]:
            new = b"0"
        elif match["lock"]:
            new = b"if"
        elif match["block"]:
            new = b"[&]"
        elif match["owner"] or match["dropped"] or match["at"]:
            owner, new = match["owner"] or owner, b" "
        pieces += [text[end : match.start()], new, b"\n" * (match[0].count(b"\n") - new.count(b"\n"))]
        end = match.end()
    return b"".join([*pieces, text[end:]])


def _with_calls_for_messages(text: bytes) -> bytes:
    """`[a go:b with:c]` becomes `(a).go(b, c)`."""
    tokens = [token for token in _TOKEN.finditer(text) if not token[0].startswith((b"//", b"/*"))]
    replaced: dict[int, bytes] = {}
    brackets: list[_Bracket] = []
    for at, token in enumerate(tokens):
        word = token[0]
        if word in (b"[", b"(", b"{"):
            brackets.append(_Bracket(at, word))
        elif word in (b"]", b")", b"}"):
            if brackets and (closed := brackets.pop()).is_message:
                replaced[at] = b")" if closed.has_arguments else b"()"
        elif brackets and brackets[-1].opener == b"[" and at + 1 < len(tokens):
            inner, following = brackets[-1], tokens[at + 1][0]
            if following in (b":", b"]") and word.decode("latin-1").isidentifier() and _ends_a_value(tokens[at - 1][0]):
                if inner.is_message:
                    if following == b":":
                        replaced[at], replaced[at + 1] = b",", b" "
                    continue
                inner.is_message, inner.has_arguments = True, following == b":"
                replaced[inner.start], replaced[at] = b"(", b")." + word
                if inner.has_arguments:
                    replaced[at + 1] = b"("
    pieces = []
    end = 0
    for at in sorted(replaced):
        pieces += [text[end : tokens[at].start()], replaced[at]]
        end = tokens[at].end()
    return b"".join([*pieces, text[end:]])


def _ends_a_value(word: bytes) -> bool:
    return word not in _BEFORE_A_VALUE and (word[-1:].isalnum() or word[-1:] in b"_)]}\"'")
