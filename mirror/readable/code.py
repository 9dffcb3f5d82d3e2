"""Blocks of code as their author wrote them, without what a highlighter added."""

import re

from mirror.links.markup import Element, TextNode
from mirror.readable import tree

_NUMBER_NAME = re.compile(
    r"line-?(?:num|no)|gutter|blob-num|(?<![a-z])(?:ln|lnt|lnr|lnum|lnlinks)(?![a-z])"
)
_UNSELECTABLE = re.compile(r"user-select:\s*none|(?<![\w-])(?:select-none|no-?select|unselectable)")
_NUMBERS = re.compile(r"[\s|:.]*+[0-9][0-9\s|:.]*+")
_NUMBER_IN_CODE = ".m, .mi, .mf, .dv, .number, .hljs-number, [style*=color]"
_LINE = "div, p, li, tr"
_FEWEST_COUNTED = 2  # Lines that count up, before that is taken for numbering.


def settle_tables(root: Element) -> None:
    """A table with line numbers in one column and code in the other becomes a block of code."""
    for table in root.select("table"):
        first = table.select_one("td")
        code = tree.after(first) if first is not None else None
        if first is None or code is None or tree.after(code) is not None:
            continue
        has_listings = first.select_one("pre") is not None and code.select_one("pre") is not None
        is_gutter = _is_named_as_numbers(first) or (has_listings and len(table.select("tr")) == 1)
        if not is_gutter or (first.text.strip() and not _NUMBERS.fullmatch(first.text)):
            continue
        cells = table.select(":scope > * > tr > td:last-child")
        if len(cells) == 1 and code.select_one("pre") is not None:
            code.tag = "div"
            table.replace_with(code.extract())
            continue
        for cell in cells:
            cell.tag = "div"
        tag = "div" if table.closest("pre") is not None else "pre"
        table.replace_with(Element(tag, None, [cell.extract() for cell in cells]))


def settle_blocks(root: Element) -> None:
    """Remove the numbers of the lines, and end each line with a newline."""
    for block in root.select("pre"):
        _remove_gutter(block)
        if block.select_one("*") is None:
            continue
        for element in block.select("[class], [style], [unselectable], [aria-hidden]"):
            if _is_line_number(element):
                element.extract()
        _end_lines(block)
        _remove_counting(block)


def _is_named_as_numbers(element: Element) -> bool:
    return bool(_NUMBER_NAME.search(tree.names(element)))


def _remove_gutter(block: Element) -> None:
    """The numbers may all be in one element, before the block or before what holds it."""
    for holder in (block, block.parent):
        gutter = tree.before(holder) if isinstance(holder, Element) else None
        if gutter is None or not _is_named_as_numbers(gutter):
            continue
        if _NUMBERS.fullmatch(gutter.text):
            gutter.extract()


def _is_line_number(element: Element) -> bool:
    # `line-numbers` is also the class of code that wants them, and that code may be only numbers.
    if element.tag in ("pre", "code") or not _NUMBERS.fullmatch(element.text):
        return False
    looks = f"{element.attr('style') or ''} {element.attr('class') or ''}"
    is_unselectable = "unselectable" in element.attrs or bool(_UNSELECTABLE.search(looks))
    return is_unselectable or _is_named_as_numbers(element)


def _end_lines(block: Element) -> None:
    lines = block.select(f":is({_LINE}):not(:has(br, {_LINE}))")
    if "\n" not in block.text.strip() and block.select_one("br") is None:
        # A style sheet makes each of these a line.
        lines = lines or block.select("span:is(.line, .code-line, .token-line, [data-line])")
    for line in lines:
        following = line.next_sibling
        is_ended = line.text.endswith("\n") or following is None or following.text.startswith("\n")
        if not is_ended:
            line.append(TextNode("\n"))
    for line_break in block.select("br"):
        line_break.replace_with(TextNode("\n"))


def _remove_counting(block: Element) -> None:
    """Whatever their class, elements that begin the lines with 7, 8, 9 and so on number them."""
    lines = block.text.strip("\n").split("\n")
    opening = re.match(r"\s*([0-9]{1,6})", lines[0])
    if opening is None or len(lines) < _FEWEST_COUNTED:
        return
    first = int(opening[1])
    if not all(line.lstrip().startswith(str(n)) for n, line in enumerate(lines, first)):
        return
    numbers: list[Element] = []
    is_at_start = True
    for node in block.descendants:
        if not isinstance(node, TextNode) or not node.data:
            continue
        parent = node.parent
        is_next = is_at_start and node.data.strip(" |:") == str(first + len(numbers))
        if is_next and isinstance(parent, Element) and _is_marked_apart(parent, node):
            numbers.append(parent)
        is_at_start = node.data.rstrip(" ").endswith("\n")
    if len(numbers) == len(lines):
        for number in numbers:
            number.extract()


def _is_marked_apart(element: Element, text: TextNode) -> bool:
    """Whether an element holds only this text, and not as a number that is part of the code."""
    return element.text == text.data and not element.matches(_NUMBER_IN_CODE)
