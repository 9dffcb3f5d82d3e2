"""Bundlers' chunk maps: expressions such as `"js/" + id + "." + {7: "c0ffee"}[id] + ".js"`."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from mirror.links.js import Script

if TYPE_CHECKING:
    from tree_sitter import Node

# The end of a name that is joined from parts.
_SUFFIX = re.compile(r"""(?:\+\s*["']|\})[\w.-]{0,40}\.(js|mjs|css|wasm)(?=["'`?])""")
_REQUESTED = re.compile(r"""\.e\(\s*(?:/\*[^*]*\*/\s*)?["']?([\w-]+)["']?\s*\)""")
_PUBLIC_PATH = re.compile(r"""[\w$]\.p\s*=\s*["']([^"'\s]*/)["']""")
_JOINS = ("binary_expression", "parenthesized_expression", "ternary_expression", "template_string")
_MOST_EXPRESSIONS = 20
_DEEPEST = 40


def public_path(script: Script) -> str:
    match = _PUBLIC_PATH.search(script.text) if ".p" in script.text else None
    return match[1] if match else ""


def names(script: Script) -> Iterator[str]:
    for match in islice(_SUFFIX.finditer(script.text), _MOST_EXPRESSIONS):
        node = script.node_at(*match.span(1))
        while node and (parent := script.parent(node)):
            if node.type != "string_fragment" and parent.type not in _JOINS:
                break
            node = parent
        if node and node.type in _JOINS:
            yield from _Expression(script, node).values()


class _Expression:
    """Worked out for each key of the tables in it, taking every variable to be that key."""

    def __init__(self, script: Script, root: "Node") -> None:
        self._script = script
        self._root = root
        self._tables: dict[int, dict[str, str]] = {}
        self._compiled = self._compile(root, 0)

    def values(self) -> Iterator[str]:
        keys = dict.fromkeys(key for table in self._tables.values() for key in table)
        before = self._script.text[max(0, self._root.start_byte - 80) : self._root.start_byte]
        if re.search(r"\.(u|miniCssF)\s*=", before):  # webpack's names. Plain ids need no table.
            keys |= dict.fromkeys(_REQUESTED.findall(self._script.text))
        for key in keys:
            if value := _evaluate(self._compiled, key):
                yield value

    def _compile(self, node: "Node | None", depth: int) -> tuple[object, ...]:
        """A small tree of tuples, since it is evaluated thousands of times."""
        if node is None or depth > _DEEPEST:
            return ("unknown",)
        script, field = self._script, node.child_by_field_name
        if (text := script.string(node)) is not None:
            return "text", text
        if node.type == "identifier":
            return ("key",)
        if node.type in ("parenthesized_expression", "template_substitution"):
            return self._compile(node.named_child(0), depth + 1)
        if node.type == "string_fragment":
            return "text", script.source(node)
        if node.type == "template_string":
            return "+", *(self._compile(part, depth + 1) for part in node.named_children)
        if node.type == "binary_expression" and (operator := field("operator")):
            sides = (self._compile(field(side), depth + 1) for side in ("left", "right"))
            return operator.type, *sides
        if node.type == "ternary_expression":  # The special cases before it are plain strings.
            while node and node.type == "ternary_expression":
                node = node.child_by_field_name("alternative")
            return self._compile(node, depth + 1)
        if node.type == "subscript_expression":
            return "table", self._table(field("object"))
        return ("text", "") if script.source(node).endswith(".p") else ("unknown",)

    def _table(self, node: "Node | None") -> dict[str, str]:
        while node and node.type == "parenthesized_expression":
            node = node.named_child(0)
        table: dict[str, str] = {}
        for pair in node.named_children if node and node.type == "object" else ():
            key = pair.child_by_field_name("key")
            if key and (value := self._script.string(pair.child_by_field_name("value"))):
                table[self._key(key)] = value
        return self._tables.setdefault(len(self._tables), table)

    def _key(self, node: "Node") -> str:
        text = self._script.string(node) or self._script.source(node)
        # Minifiers write 1000 as 1e3.
        return str(int(float(text))) if re.fullmatch(r"\d{1,9}e\d", text) else text


def _evaluate(tree: tuple[object, ...], key: str) -> str | None:
    kind, *rest = tree
    if kind == "text":
        return str(rest[0])
    if kind == "key":
        return key
    if kind == "table" and isinstance(table := rest[0], dict):
        return table.get(key)
    parts = [_evaluate(part, key) for part in rest if isinstance(part, tuple)]
    if kind in ("||", "??"):
        return parts[0] or parts[1]
    return "".join(filter(None, parts)) if kind == "+" and None not in parts else None
