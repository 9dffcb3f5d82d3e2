"""Reshaping a page's tree, where Markdown has no way to say what the HTML says."""

import re

from mirror.links.markup import Element, TextNode
from mirror.readable.tree import HEADINGS, holding

_LANGUAGE = re.compile(
    r"(?:^| )(?:language-|lang-|highlight-(?:source-)?|mw-highlight-lang-|brush: ?|sourceCode )"
    r"(?!(?:default|none|text|plain|plaintext|notranslate)(?: |$))([\w+#.-]+)"
)
_LANGUAGE_LEVELS = 3  # How far above a block its language may be named.
_WIDEST = 200


def reshape(content: Element) -> None:
    for titled in content.select("[title]"):
        del titled.attrs["title"]
    for block in content.select("pre:not(pre *)"):
        _code_block(block)
    for text in content.descendants if "\xa0" in content.text else ():
        # grep would miss the words around one. In code it stays.
        if isinstance(text, TextNode) and "\xa0" in text.data and not _is_in_code(text):
            text.data = text.data.replace("\xa0", " ")
    for table in reversed(content.select("table")):  # Inner ones first.
        _table(table)
    for definitions in content.select("dl"):
        _definitions(definitions)
    for link in content.select("code > a[href]:only-child"):
        code = link.parent
        if isinstance(code, Element) and code.text.strip() == link.text.strip():
            code.wrap(Element("a", {"href": link.attr("href")}))
    for link in content.select("a[href]:has(pre, table)"):  # A link can hold only a line.
        link.tag = "div"


def _is_in_code(text: TextNode) -> bool:
    return isinstance(text.parent, Element) and text.parent.closest("pre") is not None


def _code_block(block: Element) -> None:
    language = _language(block)
    code = holding("code", block.text)
    if language:
        code.attrs["class"] = f"language-{language}"
    block.clear()
    block.append(code)


def _language(block: Element) -> str:
    """Highlighters name it in several places."""
    above = [each for each in block.ancestors if isinstance(each, Element)][:_LANGUAGE_LEVELS]
    for element in [*block.select("code")[:1], block, *above]:
        named = element.attr("data-lang") or element.attr("data-language")
        classes = f"lang-{named}" if named else element.attr("class") or ""
        if found := _LANGUAGE.search(classes):
            return found[1]
    return ""


def _table(table: Element) -> None:
    for caption in table.select(":scope > caption"):
        caption.tag = "p"
        table.insert_before(caption.extract())
    found = table.select(":scope > * > tr")
    rows = [row.select(":scope > :is(td, th)") for row in found]
    is_plain = len(rows) > 1 and table.select_one(f"pre, table, {HEADINGS}") is None
    if is_plain and (grid := _grid(rows)) and len(grid[0]) > 1:
        for row, line in zip(found, grid, strict=True):
            filled = [cell.extract() if cell is not None else Element("td") for cell in line]
            row.clear()
            row.extend(filled)
        return
    # A cell of Markdown's holds one line. Rows that hold more become the items of a list.
    is_layout = len(rows) < 2 or table.select_one(HEADINGS) is not None
    has_head = not is_layout and all(cell.tag == "th" for cell in rows[0])
    labels = [" ".join(cell.text.split()) for cell in rows[0]] if has_head else []
    for row, cells in zip(found, rows, strict=True):
        row.tag = "div" if is_layout else "li"
        for column, cell in enumerate(cells):
            cell.tag = "div"
            if labels[1:] and len(cells) == len(labels) and labels[column] and cell.text.strip():
                cell.insert(0, holding("span", f"{labels[column]}: "))
    if has_head:
        found[0].extract()
    for part in table.select(":scope > :is(thead, tbody, tfoot, colgroup)"):
        part.unwrap()
    table.tag = "div" if is_layout else "ul"


def _grid(rows: list[list[Element]]) -> list[list[Element | None]]:
    """Rows of one length, with a gap wherever a cell spans. Nothing if they would be too wide."""
    grid: list[list[Element | None]] = []
    covered: dict[int, int] = {}  # By column, the first row that is free again.
    for number, cells in enumerate(rows):
        line: list[Element | None] = []
        grid.append(line)
        for cell in cells:
            while covered.get(len(line), 0) > number:
                line.append(None)
            width, height = _take_span(cell, "colspan"), _take_span(cell, "rowspan")
            width = min(width, _WIDEST // 2)  # Authors write 100 for "all".
            covered |= dict.fromkeys(range(len(line), len(line) + width), number + height)
            line += [cell, *[None] * (width - 1)]
            if len(line) > _WIDEST:
                return []
    used = sorted({at for line in grid for at, cell in enumerate(line) if cell is not None})
    return [[line[at] if at < len(line) else None for at in used] for line in grid]


def _take_span(cell: Element, name: str) -> int:
    if (value := cell.attr(name)) is None:
        return 1
    del cell.attrs[name]
    return max(1, int(value)) if re.fullmatch(r"\s*[0-9]{1,5}\s*", value) else 1


def _definitions(definitions: Element) -> None:
    """Each run of terms, with what defines them, becomes an item. So does each link of a list."""
    for group in definitions.select(":scope > div"):
        group.unwrap()
    item, previous = Element("li"), ""
    for part in definitions.select(":scope > :is(dt, dd)"):
        link = part.select_one("a[href]")
        is_entry = link is not None and link.text.strip() == part.text.strip()
        if not previous or (part.tag == "dt" and (previous == "dd" or is_entry)):
            part.insert_before(item := Element("li"))
        previous, part.tag = part.tag, "div"
        item.append(part.extract())
    definitions.tag = "ul"
