"""A YAML document that is one list, as dsh's patch files are. Edits splice whole lines, or one scalar."""

import json
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode

from bearings.hosts.documents.editor import Path

MAX_VALUES = 100_000  # Aliases can make a few lines stand for billions of values.


class Verbatim(str):
    """A scalar that is not a string, such as a number or dsh's `!!js` code. It is written back as it was read."""

    def __repr__(self) -> str:
        return f"Verbatim({str(self)!r})"


def parse(text: str) -> Any:
    root = _compose(text)
    return [] if root is None else _data(text, root, iter(range(MAX_VALUES)))


def put(text: str, path: Path, value: Any) -> str:
    root = _compose(text)
    if root is None or not root.value:
        text = text[: root.start_mark.index] + text[root.end_mark.index :].removeprefix("\n") if root else text
        return _inserted(text, len(text), [value], 0)
    parent = _block(root, path[:-1])
    added = {path[-1]: value} if isinstance(parent, MappingNode) else [value]
    column = parent.value[0][0].start_mark.column if isinstance(parent, MappingNode) else _dash(text, parent)
    old = _children(parent).get(path[-1])
    if old is None:
        return _inserted(text, len(text) if parent is root else _line_end(text, parent), added, column)
    if not isinstance(old, ScalarNode) or not old.value or isinstance(value, dict | list):
        raise ValueError(f"{path[-1]} has an unexpected shape")
    return text[: old.start_mark.index] + _lines(value)[0] + text[old.end_mark.index :]


def remove(text: str, path: Path) -> str:
    root = _compose(text)
    parent = _block(root, path[:-1])
    node = _children(parent)[path[-1]]
    if isinstance(parent, MappingNode):
        head = next(key for key, value in parent.value if value is node).start_mark.index
    else:
        head = text.rfind("-", 0, node.start_mark.index)
    text = text[: text.rfind("\n", 0, head) + 1] + text[_line_end(text, node) :]
    return text + "[]\n" if parent is root and len(root.value) == 1 else text  # dsh refuses a file with no list.


def _compose(text: str) -> Any:
    try:
        root = YAML(typ="rt").compose(text)
    except YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from error
    if root is not None and not isinstance(root, SequenceNode):
        raise ValueError("expected a list of patch rows")
    return root


def _data(text: str, node: Any, allowance: Any) -> Any:
    if next(allowance, None) is None:
        raise ValueError(f"it holds more than {MAX_VALUES:,} values")
    if isinstance(node, MappingNode):
        return {str(key.value): _data(text, value, allowance) for key, value in node.value}
    if isinstance(node, SequenceNode):
        return [_data(text, item, allowance) for item in node.value]
    if node.tag == "tag:yaml.org,2002:str":
        return str(node.value)
    return Verbatim(text[node.start_mark.index : node.end_mark.index])


def _children(node: Any) -> dict[Any, Any]:
    return (
        {key.value: value for key, value in node.value}
        if isinstance(node, MappingNode)
        else dict(enumerate(node.value))
    )


def _block(node: Any, path: Path) -> Any:
    for key in path:
        node = _children(node)[key]
    if node.flow_style:
        raise ValueError(f"line {node.start_mark.line + 1} is written in brackets; write it with one entry per line")
    return node


def _dash(text: str, sequence: Any) -> int:
    """The column of a list's dashes."""
    dash = text.rfind("-", 0, sequence.value[0].start_mark.index)
    return dash - text.rfind("\n", 0, dash) - 1


def _line_end(text: str, node: Any) -> int:
    """The end of a value's last line. The parser's own mark would take in the comments below it."""
    while not isinstance(node, ScalarNode) and not node.flow_style:
        node = list(_children(node).values())[-1]
    return text.find("\n", node.end_mark.index - 1) + 1 or len(text)


def _inserted(text: str, at: int, value: Any, column: int) -> str:
    newline = "\n" if at and text[at - 1] != "\n" else ""
    return text[:at] + newline + "".join(f"{' ' * column}{line}\n" for line in _lines(value)) + text[at:]


def _lines(value: Any) -> list[str]:
    if isinstance(value, list) and value:
        return [("  " if row else "- ") + line for item in value for row, line in enumerate(_lines(item))]
    if isinstance(value, dict) and value:
        lines = []
        for key, item in value.items():
            if isinstance(item, dict | list) and item:
                lines += [f"{key}:", *(f"  {line}" for line in _lines(item))]
            else:
                lines.append(f"{key}: {_lines(item)[0]}")
        return lines
    return [value if isinstance(value, Verbatim) else json.dumps(value, ensure_ascii=False)]
