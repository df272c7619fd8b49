"""Edits YAML as text, so that its comments and layout stay."""

import json
from typing import Any

import yaml

from pi_memlint.errors import UserError
from pi_memlint.model import Edit
from pi_memlint.text import line_end, line_start

YamlNode = Any


class YamlText:
    """A file whose top is a mapping. Each edit is checked to leave valid YAML."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.root = self._compose(text)

    def add_item(self, key: str, holder: YamlNode, item: dict[str, Any]) -> Edit:
        """Append a mapping to the list under `key` in `holder`."""
        sequence = value(holder, key)
        if not items(sequence):
            return self.set_key(holder, key, [item])
        if sequence.flow_style:
            return self._insert(sequence.value[-1].end_mark.index, f", {json.dumps(item)}")
        first = sequence.value[0].start_mark
        dash = self.text.rindex("-", 0, first.index)
        indent = dash - line_start(self.text, dash)
        block = _block([item], indent, max(2, first.column - indent))
        return self._insert(self._end_of(sequence), f"\n{block}")

    def set_key(self, holder: YamlNode, key: str, content: Any) -> Edit:
        """Give a key that is absent or empty a mapping or a list. None stands for the top."""
        text, present = self.text, pairs(holder).get(key)
        if present is None:
            if holder is None or (holder is self.root and not holder.flow_style):
                return self._insert(len(text), f"{_block({key: content}, 0)}\n")
            if holder.flow_style:
                pair = json.dumps({key: content})[1:-1]
                return self._insert(
                    holder.start_mark.index + 1, f"{pair}, " if holder.value else pair
                )
            indent = holder.value[0][0].start_mark.column
            return self._insert(self._end_of(holder), f"\n{_block({key: content}, indent)}")
        name, empty = present
        if empty.value and empty.tag != "tag:yaml.org,2002:null":
            kind = "list" if isinstance(content, list) else "mapping"
            raise UserError(f"`{key}` in {self.path} should be a {kind}.")
        start, end = empty.start_mark.index, empty.end_mark.index
        if holder.flow_style:
            return self._checked(Edit(self.path, (start, end), f" {json.dumps(content)}"))
        stop, block = line_end(text, end), _block(content, name.start_mark.column + 2)
        span = len(text[:start].rstrip(" ")), stop
        return self._checked(Edit(self.path, span, f"{text[end:stop]}\n{block}"))

    def replace(self, scalar: YamlNode, written: str) -> Edit:
        span = scalar.start_mark.index, scalar.end_mark.index
        return self._checked(Edit(self.path, span, _scalar(written)))

    def remove(self, holder: YamlNode, first: YamlNode, last: YamlNode) -> Edit:
        """Take an item, or a key with its value, out of the list or mapping `holder`."""
        text, start, end = self.text, first.start_mark.index, last.end_mark.index
        if holder.flow_style:
            before = text[:start].rstrip()
            after = len(text) - len(text[end:].lstrip().removeprefix(",").lstrip())
            span = (len(before) - 1, end) if before.endswith(",") else (start, after)
            return self._checked(Edit(self.path, span, ""))
        start = text.rindex("-", 0, start) if isinstance(holder, yaml.SequenceNode) else start
        start, end = line_start(text, start), self._end_of(last)
        if len(holder.value) == 1 and isinstance(holder, yaml.SequenceNode):
            colon = text.rindex(":\n" if ":\n" in text[:start][-4:] else ":", 0, start) + 1
            kept = text[colon:start].rstrip("\n")
            return self._checked(Edit(self.path, (colon, end), f" []{kept}"))
        return self._checked(Edit(self.path, (start, min(end + 1, len(text))), ""))

    def _end_of(self, node: YamlNode) -> int:
        """The end of a node's last line. A block's end mark lies past the comments after it."""
        while isinstance(node, yaml.CollectionNode) and not node.flow_style:
            node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
        return line_end(self.text, len(self.text[: node.end_mark.index].rstrip()))

    def _insert(self, offset: int, text: str) -> Edit:
        return self._checked(Edit(self.path, (offset, offset), text))

    def _checked(self, edit: Edit) -> Edit:
        (start, end), text = edit.span, self.text
        # The writer ends an unfinished last line, so this does.
        gap = "\n" if start == len(text) and edit.text.endswith("\n") else ""
        self._compose(text[:start] + gap + edit.text + text[end:])
        return edit

    def _compose(self, text: str) -> YamlNode:
        try:
            root = yaml.compose(text, yaml.SafeLoader)
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            place = f" near line {mark.line + 1}" if mark else ""
            raise UserError(f"{self.path} is not valid YAML{place}.") from None
        if root is not None and not isinstance(root, yaml.MappingNode):
            raise UserError(f"{self.path} should be a mapping.")
        return root


def pairs(node: YamlNode) -> dict[str, tuple[YamlNode, YamlNode]]:
    """A mapping's key and value nodes, by key."""
    if not isinstance(node, yaml.MappingNode):
        return {}
    return {name.value: (name, found) for name, found in node.value if isinstance(name.value, str)}


def value(node: YamlNode, key: str) -> YamlNode:
    return pairs(node).get(key, (None, None))[1]


def scalar(node: YamlNode, key: str) -> str:
    found = value(node, key)
    return found.value if isinstance(found, yaml.ScalarNode) else ""


def items(node: YamlNode) -> list[YamlNode]:
    return node.value if isinstance(node, yaml.SequenceNode) else []


def _block(content: Any, indent: int, step: int = 2) -> str:
    """A mapping, or a list of mappings whose keys stand `step` columns after their dash."""
    if isinstance(content, list):
        blocks = (_block(item, indent + step, step) for item in content)
        return "\n".join(f"{' ' * indent}-{block[indent + 1 :]}" for block in blocks)
    lines = []
    for key, inner in content.items():
        if isinstance(inner, dict) or (isinstance(inner, list) and isinstance(inner[0], dict)):
            lines += [f"{' ' * indent}{key}:", _block(inner, indent + 2, step)]
        else:
            written = f"[{', '.join(inner)}]" if isinstance(inner, list) else _scalar(inner)
            lines.append(f"{' ' * indent}{key}: {written}")
    return "\n".join(lines)


def _scalar(content: object) -> str:
    return yaml.safe_dump(content, width=4096, allow_unicode=True).partition("\n")[0]
