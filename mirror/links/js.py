"""JavaScript's syntax: what a script imports, and the edits that let it run from a copy.

Browsers let nobody replace `location`, so each use of the name is passed through the runtime,
which swaps the real object for one that shows the site's URL. Any other value passes unchanged, so
no analysis of scopes is needed. The same goes for `parent` in `parent.show()`.
"""

import json
import re
import threading
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from typing import TYPE_CHECKING

from mirror.limits import MB
from mirror.links.lazy import lazy
from mirror.links.text import Edit

if TYPE_CHECKING:
    from tree_sitter import Language, Node

LARGEST = 12 * MB
SPECIFIER_MARK = "/*@mirror*/"

_MANY_MARKS = 1_000_000
_MOST_MARKS = 4_000_000
_MOST_WORDS = 50_000
_LONGEST_CHAIN = 16
_MARKS = b",;:.()[]{}+-*/%<>=!~?&|^\"'`\n"
_LITERAL = r"""[\w.+-]{1,40}+|"[\w .-]{0,40}+"|'[\w .-]{0,40}+'"""
_FLAT = rf"(?:{_LITERAL}|[,:\s]){{0,60}}+"
_LITERALS = re.compile(
    rf"(?<=[\[,])(?:\s{{0,40}}+(?:{_LITERAL}|\[{_FLAT}\]|\{{{_FLAT}\}}),){{8,2000}}+"
)
_WORD = re.compile(r"(?:location|import|export)\b")
# Calls with an argument that the runtime must see: a target origin, or code in a string.
_CALL = re.compile(r"(?:postMessage|eval|Function)(?=\s{0,9}\()")
_FRAMES = ("parent", "top", "opener")
_FRAME_CALL = re.compile(r"(?:parent|top|opener)(?=((?:\.[\w$]{1,60}+){1,3})\s{0,9}\()")
_NOT_THE_SITES = re.compile(r"\.(location|postMessage|document|close|focus|blur)\b")
_SIMPLE = re.compile(r"([\w$]+\.){0,3}location")
_DATA = re.compile(r"""\s*(?:(?:var|let|const)\s+)?[\w$.]+\s*[=(]\s*(?=[{\["])""")
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.S)
# Where a name is declared or assigned to, rather than read: any child, or just the named field.
_BINDS_ALL = frozenset(
    {"formal_parameters", "array_pattern", "rest_pattern", "pair_pattern", "update_expression"}
    | {"import_specifier", "export_specifier", "import_clause", "namespace_import"}
    | {"namespace_export", "ERROR"}
)
_BINDING_FIELDS = ("name", "parameter")
_BINDS_LEFT = ("assignment_pattern", "object_assignment_pattern", "for_in_statement")
_CHAIN = ("member_expression", "subscript_expression", "call_expression")


@cache
def _language() -> "Language":
    import tree_sitter_javascript
    from tree_sitter import Language

    return Language(tree_sitter_javascript.language())


def unescape(text: str) -> str:
    def character(match: re.Match[str]) -> str:
        code = match[1] or match[2] or match[3]
        return chr(int(code, 16)) if code else match[4]

    return _ESCAPE.sub(character, text) if "\\" in text else text


class Script:
    """A script's text and its syntax tree."""

    def __init__(self, text: str) -> None:
        self.text = text
        # The library finds a parent by walking down from the root, which is quadratic in depth.
        self._parents: dict[Node, Node] = {}
        self._path: list[Node] = []  # From the root to the node that was last looked up.
        self._walking = threading.Lock()  # Pages on other threads may have the same script.

    @lazy
    def is_data(self) -> bool:
        """Whether it only hands over JSON, as search indexes do. Those need no tree."""
        if len(self.text) < 20_000 or not (match := _DATA.match(self.text)):
            return False
        try:
            _, end = json.JSONDecoder().raw_decode(self.text, match.end())
        except (ValueError, RecursionError):
            return False
        return not self.text[end:].strip(" \r\n);")

    @lazy
    def _root(self) -> "Node | None":
        from tree_sitter import Parser

        if self.is_data or len(self.text) > LARGEST:
            return None
        # One byte for each character, so that the tree's offsets are the text's.
        source = self.text if self.text.isascii() else re.sub(r"[^\0-\x7f]", _stand_in, self.text)
        if len(source) > _MANY_MARKS and _marks(source) > _MANY_MARKS:
            source = _LITERALS.sub(_blank, source)
            if _marks(source) > _MOST_MARKS:
                return None
        return Parser(_language()).parse(source.encode()).root_node

    @property
    def is_too_large(self) -> bool:
        """Whether it may need edits, and no tree can be afforded to place them."""
        return not self.is_data and bool(_WORD.search(self.text)) and self._root is None

    def node_at(self, start: int, end: int) -> "Node | None":
        """The smallest node that holds a span. Asking in order of position takes linear time."""
        if self._root is None:
            return None
        with self._walking:
            path = self._path
            while path and not path[-1].start_byte <= start < end <= path[-1].end_byte:
                path.pop()
            path += [] if path else [self._root]
            leaf = path[-1].descendant_for_byte_range(start, end)
            cursor = path[-1].walk()
            while path[-1] != leaf and cursor.goto_first_child_for_byte(start) is not None:
                if child := cursor.node:
                    self._parents[child] = path[-1]
                    path.append(child)
            return path[-1]

    def parent(self, node: "Node | None") -> "Node | None":
        """Of a node that `node_at` gave, or of one above it."""
        return self._parents.get(node) if node else None

    def source(self, node: "Node") -> str:
        return self.text[node.start_byte : node.end_byte]

    def string(self, node: "Node | None") -> str | None:
        """The value of a literal with no substitutions."""
        if node is None or node.type not in ("string", "template_string"):
            return None
        is_plain = all(child.type != "template_substitution" for child in node.named_children)
        return unescape(self.source(node)[1:-1]) if is_plain else None

    @lazy
    def _words(self) -> list[tuple["Node", "Node"]]:
        """Each use of a word that matters, with its parent."""
        found = []
        matches = chain(
            _WORD.finditer(self.text), _calls_in_frames(self.text), _CALL.finditer(self.text)
        )
        # In order, so that a call's wrapping opens before that of its argument.
        for match in sorted(
            islice(matches, 0 if self.is_data else _MOST_WORDS), key=re.Match.start
        ):
            node = self.node_at(*match.span())
            if node and (node.start_byte, node.end_byte) == match.span():
                if (outer := self.parent(node)) and outer.type == "import":
                    node = outer
                if parent := self.parent(node):
                    found.append((node, parent))
        return found

    @lazy
    def is_module(self) -> bool:
        """Whether it can only be one. A module with no imports or exports looks like any script."""
        kinds = ("import_statement", "export_statement", "meta_property")
        return any(parent.type in kinds for _, parent in self._words)

    def imports(self) -> Iterator[str]:
        for node, parent in self._words:
            if node.type == "import" and parent.type == "call_expression":
                arguments = parent.child_by_field_name("arguments")
                given = [n for n in arguments.named_children if not n.is_extra] if arguments else []
                specifier = self.string(given[0]) if given else None
            else:
                specifier = self.string(_static_source(node, parent))
            if specifier:
                yield specifier

    def static_imports(self) -> set[str]:
        sources = (self.string(_static_source(node, parent)) for node, parent in self._words)
        return set(filter(None, sources))

    def edits(self, url: str | None) -> list[Edit]:
        """`url` is the script's own, or None for one inside a page."""
        base = json.dumps(url).replace("<", "\\u003c")
        edits: list[Edit] = []
        for node, parent in self._words:
            if source := _static_source(node, parent):
                edits.append(_insert(source.start_byte, SPECIFIER_MARK))
            elif node.type == "import" and parent.type == "call_expression":
                edits.append(Edit(node.start_byte, node.end_byte, f"__mirror.importer({base})"))
            elif parent.type == "meta_property":
                edits.append(Edit(parent.start_byte, parent.end_byte, f"__mirror.meta({base})"))
            elif self.source(node) == "location":
                edits += self._location_edits(node, parent)
            elif self.source(node) in _FRAMES and node.type.endswith("identifier"):
                edits += self._use_edits(node if node.type == "identifier" else parent)
            elif self.source(node) == "postMessage" and node.type == "property_identifier":
                edits += self._origin_edits(self._arguments(parent))
            elif self.source(node) in ("eval", "Function") and node.type.endswith("identifier"):
                callee = node if node.type == "identifier" else parent
                edits += self._code_edits(self._arguments(callee))
        return edits

    def _arguments(self, callee: "Node") -> list["Node"]:
        call = self.parent(callee)
        if call is None or call.type not in ("call_expression", "new_expression"):
            return []
        arguments = call.child_by_field_name("arguments")
        given = (
            [each for each in arguments.named_children if not each.is_extra] if arguments else []
        )
        return [] if any(each.type == "spread_element" for each in given) else given

    def _origin_edits(self, arguments: list["Node"]) -> list[Edit]:
        """On file:// no frame has the site's origin, so a message addressed to it would be lost."""
        if len(arguments) < 2 or arguments[1].type == "array" or self.string(arguments[1]) == "*":
            return []
        return _wrap(arguments[1], "__mirror.origin(")

    def _code_edits(self, arguments: list["Node"]) -> list[Edit]:
        literal = self.string(arguments[-1]) if arguments else ""
        if literal is not None and "location" not in literal:
            return []
        return _wrap(arguments[-1], "__mirror.code(")

    def _location_edits(self, node: "Node", parent: "Node") -> list[Edit]:
        if node.type == "identifier":
            return self._use_edits(node)
        if node.type == "shorthand_property_identifier":
            return [_insert(node.end_byte, ":__mirror.at(location)")]
        if node.type == "property_identifier" and parent.type == "member_expression":
            return self._use_edits(parent)
        if node.type == "property_identifier" and parent.type == "pair_pattern":
            return self._destructuring_edits(self.parent(parent))
        if node.type == "shorthand_property_identifier_pattern":
            return self._destructuring_edits(parent)
        outer = self.parent(parent) if node.type == "string_fragment" else None
        if outer and outer.type == "subscript_expression" and _is_field(outer, "index", parent):
            return self._use_edits(outer)
        return []

    def _use_edits(self, use: "Node") -> list[Edit]:
        outer, parent = use, self.parent(use)
        while parent and parent.type == "parenthesized_expression":
            outer, parent = parent, self.parent(parent)
        if parent is None or _binds(parent, outer):
            return []
        if parent.type.endswith("assignment_expression") and _is_field(parent, "left", outer):
            value = parent.child_by_field_name("right")
            is_simple = _SIMPLE.fullmatch(self.text, use.start_byte, use.end_byte)
            if not (value and is_simple and parent.type == "assignment_expression"):
                return []
            return _wrap(value, f"__mirror.to({self.source(use)},")
        if _is_field(parent, "function", outer) or self._is_constructor(use):
            return []
        edits = _wrap(use, "__mirror.at(")
        # The call ends an optional chain, so start another.
        if _is_field(parent, "object", use) and _is_optional(use) and not _has_optional(parent):
            access = next(child for child in parent.children if child.type in (".", "["))
            edits.append(_insert(access.start_byte, "?" if access.type == "." else "?."))
        return edits

    def _is_constructor(self, node: "Node") -> bool:
        for _ in range(_LONGEST_CHAIN):
            if not ((parent := self.parent(node)) and _is_field(parent, "object", node)):
                break
            node = parent
        return parent is not None and _is_field(parent, "constructor", node)

    def _destructuring_edits(self, pattern: "Node | None") -> list[Edit]:
        """`{location: here} = window` takes the property from a stand-in for the window."""
        holder = self.parent(pattern)
        if holder is None or holder.type not in ("variable_declarator", "assignment_expression"):
            return []
        value = holder.child_by_field_name("value") or holder.child_by_field_name("right")
        return _wrap(value, "__mirror.scope(") if value and value != pattern else []


def _calls_in_frames(text: str) -> Iterator[re.Match[str]]:
    """On file:// one frame may not call another's function, so the runtime passes the call on."""

    @cache
    def is_variable(name: str) -> bool:
        return bool(re.search(rf"{name}(?<![\w$.]{name})\s*(=[^=]|[,)])", text))

    for match in _FRAME_CALL.finditer(text):
        before = text[max(0, match.start() - 7) : match.start()]
        is_bare = not re.search(r"[\w$.]\Z", before) and not is_variable(match[0])
        if (is_bare or before.endswith(("window.", "self."))) and not _NOT_THE_SITES.search(
            match[1]
        ):
            yield match


def _marks(source: str) -> int:
    """A syntax tree takes some 200 bytes for each punctuation mark, and more for a statement."""
    return len(source) - len(source.encode().translate(None, _MARKS)) + 2 * source.count(";")


def _blank(literals: re.Match[str]) -> str:
    """The tree is sound without some items of a list, and every offset stays."""
    return literals[0] if _WORD.search(literals[0]) else " " * len(literals[0])


def _stand_in(match: re.Match[str]) -> str:
    return " " if match[0].isspace() or match[0] == "\ufeff" else "_"


def _static_source(node: "Node", parent: "Node") -> "Node | None":
    is_keyword = node.type in ("import", "export") and parent.type == f"{node.type}_statement"
    return parent.child_by_field_name("source") if is_keyword else None


def _is_field(parent: "Node", field: str, child: "Node") -> bool:
    return parent.child_by_field_name(field) == child


def _binds(parent: "Node", child: "Node") -> bool:
    if parent.type in _BINDS_ALL:
        return True
    if parent.type == "unary_expression":
        return parent.children[0].type == "delete"
    fields = (*_BINDING_FIELDS, "left") if parent.type in _BINDS_LEFT else _BINDING_FIELDS
    return any(_is_field(parent, field, child) for field in fields)


def _has_optional(node: "Node") -> bool:
    return any(child.type in ("optional_chain", "?.") for child in node.children)


def _is_optional(node: "Node") -> bool:
    for _ in range(_LONGEST_CHAIN):
        if node.type not in _CHAIN:
            break
        if _has_optional(node):
            return True
        node = node.child(0) or node
    return False


def _wrap(node: "Node", opening: str) -> list[Edit]:
    # The space keeps `return(a).location` from running into our name.
    return [_insert(node.start_byte, " " + opening), _insert(node.end_byte, ")")]


def _insert(at: int, text: str) -> Edit:
    return Edit(at, at, text)
