"""The requests that a script's text spells out, and whether each of them only reads.

A URL that a script posts to, or whose answer it ignores, is there to make the server do something.
Some servers act on a GET for it too, so it is never guessed at.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from mirror.links.js import Script, unescape

if TYPE_CHECKING:
    from tree_sitter import Node

# A function that makes a request, and its first argument: a string, a name or `{url: "..."}`.
_CALL = re.compile(
    r"""(fetch|getJSON|getScript|Worker|importScripts|axios|getDocument|sendBeacon"""
    r"""|\.(?:get|post|put|patch|delete|ajax|load|open|json|[ct]sv|text|xml))\(\s*+"""
    r"""(?:["'](\w{3,6})["']\s*,\s*+)?(?:\{[^{}]{0,200}?\burl["']?\s*:\s*+)?"""
    r"""(?:["'`]([^"'`\s]{1,400})["'`]|([\w$]{1,40})(?=\s*[,)}]))"""
)
_WRITERS = ("sendBeacon", ".post", ".put", ".patch", ".delete")
_LOADERS = ("Worker", "importScripts", "getScript", "getDocument", ".load")
# These are common names, which make a request only as members of one of the libraries.
_LIBRARY_MEMBERS = (".get", ".ajax", ".json", ".csv", ".tsv", ".text", ".xml")
_LIBRARY = re.compile(r"(\$|jQuery|axios|d3)\Z")
_METHOD = re.compile(r"""\b(?:method|type)["']?\s*(?::\s*+(?!["'`](?:get|head)["'`])|[,}])""", re.I)
_STATUS = r"\.(ok|status|statusText)\b"
_EVENT_HANDLER = re.compile(r"\.on[a-z]+\Z|(addEventListener|\.on|\.click|setTimeout)\Z")
_PASSES_VALUE = ("await_expression", "parenthesized_expression", "ternary_expression")
_FUNCTIONS = ("arrow_function", "function_expression", "function_declaration", "method_definition")
_REACH = 2000  # Characters before a call in which a variable's value is looked for.
_LOOKED_AT = 4000  # Characters of a callback or a function.
_MOST_CALLS = 5000


class Call(NamedTuple):
    """A request that a script's text makes."""

    reference: str
    only_reads: bool
    is_joined: bool  # More is added to the reference at run time.


def calls(script: Script) -> Iterator[Call]:
    text = script.text
    for count, match in enumerate(_CALL.finditer(text)):
        if count >= _MOST_CALLS:
            return
        function, method, literal, variable = match.groups()
        if not _is_request(text, match):
            continue
        reference = unescape(literal) if literal else _value_of(variable, text, match.start())
        if not re.search(r"[/.]\w", reference):
            continue
        is_write = function in _WRITERS or (method or "GET").upper() not in ("GET", "HEAD")
        only_reads = not is_write and _is_read(script, match)
        if literal or not only_reads:  # A variable's value is too unsure to ask for.
            is_joined = text[match.end() : match.end() + 20].lstrip().startswith("+")
            yield Call(reference, only_reads, is_joined)


def _is_request(text: str, match: re.Match[str]) -> bool:
    function, method = match[1], match[2]
    if function == ".open":
        return bool(method)
    if function in _LIBRARY_MEMBERS:
        return bool(_LIBRARY.search(text, max(0, match.start() - 6), match.start()))
    return True


def _value_of(variable: str, text: str, end: int) -> str:
    """The string that was last assigned to a name, if that was shortly before."""
    assignment = rf"""(?<![\w$.]){re.escape(variable)}\s*=\s*["'`]([^"'`\s]{{1,400}})["'`]"""
    values = re.findall(assignment, text[max(0, end - _REACH) : end])
    return unescape(values[-1]) if values else ""


def _is_read(script: Script, match: re.Match[str]) -> bool:
    """Whether a call is a GET whose answer the script goes on to use."""
    function = match[1]
    if function in _LOADERS:
        return True
    call = _call_at(script, match.end(1))
    arguments = call.child_by_field_name("arguments") if call else None
    if call is None or arguments is None:  # It is in a comment, or the script has no tree.
        return False
    if function == ".open":
        return _mentions_response(script, call)
    given = script.source(arguments)[:_LOOKED_AT]
    if _METHOD.search(given):
        return False
    callbacks = [each for each in arguments.named_children[1:] if each.type != "object"]
    has_callback = function != "fetch" and any(_uses_answer(script, each) for each in callbacks)
    return has_callback or "success" in given or _value_is_used(script, call)


def _call_at(script: Script, bracket: int) -> "Node | None":
    arguments = script.parent(script.node_at(bracket, bracket + 1))
    return script.parent(arguments) if arguments and arguments.type == "arguments" else None


def _mentions_response(script: Script, call: "Node") -> bool:
    """An XMLHttpRequest's answer is read in its own function, or in a handler that this names."""
    node = call
    while node.type not in _FUNCTIONS and (parent := script.parent(node)):
        node = parent
    start = max(node.start_byte, call.start_byte - _LOOKED_AT)
    nearby = script.text[start : min(node.end_byte, call.end_byte + _LOOKED_AT)]
    has_named_handler = re.search(r"on(load|readystatechange)\s*=\s*[\w$.]+\s*[;,\n]", nearby)
    return "response" in nearby or bool(has_named_handler and ".response" in script.text)


def _value_is_used(script: Script, call: "Node") -> bool:
    """Follow a request's promise outwards, through `await` and `.then`, to where it ends up."""
    node = call
    while parent := script.parent(node):
        if parent.type == "member_expression":
            name = script.text[node.end_byte : parent.end_byte].strip("?. \t\r\n")
            chained = script.parent(parent)
            if name in ("ok", "status"):
                return False
            if name not in ("then", "done", "catch", "finally", "fail") or chained is None:
                return True
            if name in ("then", "done"):
                arguments = chained.child_by_field_name("arguments")
                callbacks = arguments.named_children[:1] if arguments else []
                return any(_uses_answer(script, each) for each in callbacks)
            node = chained
        elif parent.type in (*_PASSES_VALUE, "binary_expression", "sequence_expression"):
            node = parent
        elif parent.type == "variable_declarator":
            return _variable_is_used(script, parent)
        elif parent.type == "arrow_function":
            return not _is_event_handler(script, parent)
        else:
            return parent.type not in ("expression_statement", "unary_expression")
    return False


def _uses_answer(script: Script, callback: "Node") -> bool:
    if callback.type not in _FUNCTIONS:
        return True  # It is named, and we do not follow names.
    parameters = callback.child_by_field_name("parameter")
    parameters = parameters or callback.child_by_field_name("parameters")
    body = callback.child_by_field_name("body")
    if parameters is None or body is None:
        return False
    name = script.source(parameters).strip("() ").partition(",")[0]
    if not name.isidentifier():
        return bool(name)
    return _is_used_for_content(name, script.source(body)[:_LOOKED_AT])


def _variable_is_used(script: Script, declarator: "Node") -> bool:
    target = declarator.child_by_field_name("name")
    name = script.source(target) if target else ""
    following = script.text[declarator.end_byte : declarator.end_byte + _LOOKED_AT]
    return not name.isidentifier() or _is_used_for_content(name, following)


def _is_used_for_content(name: str, code: str) -> bool:
    """Looking only at a response's status is not reading it."""
    return bool(re.search(rf"(?<![\w$.]){re.escape(name)}(?![\w$]|{_STATUS})", code))


def _is_event_handler(script: Script, function: "Node") -> bool:
    """Nobody uses the value that a handler returns."""
    holder = script.parent(function)
    if holder and holder.type == "arguments":
        holder = script.parent(holder)
    if holder is None or not holder.named_children:
        return False
    end = holder.named_children[0].end_byte
    return bool(_EVENT_HANDLER.search(script.text, max(0, end - 30), end))
