"""A YAML document that is one list, as dsh's patch files are. Edits splice the text of a single item."""

import json
from typing import Any

from ruamel.yaml import YAML, YAMLError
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
    if root is not None and root.flow_style and root.value:
        raise ValueError("its list is written in [brackets]; write it with one dash per item")
    if root is None or path == (len(root.value),):
        if root is not None and not root.value:
            text = text[: root.start_mark.index] + text[root.end_mark.index :].removeprefix("\n")
        indent = " " * root.start_mark.column if root is not None and root.value else ""
        return text + ("\n" if text and not text.endswith("\n") else "") + _item_text(value, indent)
    old = _node(root, path)
    if isinstance(old, ScalarNode) and isinstance(value, str) and old.value:
        return text[: old.start_mark.index] + json.dumps(value, ensure_ascii=False) + text[old.end_mark.index :]
    items = parse(text)
    parent = _parent(items, path)
    if isinstance(parent, list) and path[-1] == len(parent):
        parent.append(value)
    else:
        parent[path[-1]] = value
    return _splice(text, root, int(path[0]), items[path[0]])


def remove(text: str, path: Path) -> str:
    root, items = _compose(text), parse(text)
    del _parent(items, path)[path[-1]]
    text = _splice(text, root, int(path[0]), items[path[0]] if len(path) > 1 else None)
    return text if items else text + "[]\n"  # dsh refuses a patch file that is not a list.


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


def _node(node: Any, path: Path) -> Any:
    for key in path:
        pairs = ((name.value, value) for name, value in node.value) if isinstance(node, MappingNode) else None
        node = dict(pairs or enumerate(node.value)).get(key)
    return node


def _parent(data: Any, path: Path) -> Any:
    for key in path[:-1]:
        data = data[key]
    return data


def _splice(text: str, root: Any, index: int, item: Any) -> str:
    """Replace the lines of one item, leaving the comments that follow it."""
    last = root.value[index]
    start = text.rfind("\n", 0, text.rfind("-", 0, last.start_mark.index)) + 1
    while not isinstance(last, ScalarNode) and not last.flow_style:
        last = last.value[-1][1] if isinstance(last, MappingNode) else last.value[-1]
    end = text.find("\n", last.end_mark.index - 1) + 1 or len(text)
    return text[:start] + ("" if item is None else _item_text(item, " " * root.start_mark.column)) + text[end:]


def _item_text(item: Any, indent: str) -> str:
    return "".join(f"{indent}{line}\n" for line in _lines([item]))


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
