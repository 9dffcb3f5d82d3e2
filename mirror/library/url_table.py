"""The column of URLs in a spreadsheet's CSV or TSV.

Commas and semicolons are legal in a URL, so text is a table only on evidence that it is one.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from mirror import urls
from mirror.errors import UsageError
from mirror.urls import media

_DELIMITERS = "\t;,|"
_SAMPLE = 200  # Rows that decide whether it is a table.
_COMMENT = re.compile(r"^(?:[ \t]*#(?![,;\t]).*|```.*|(https?://\S+)[ ]+#.*)", re.M)
_EDGES = " \t\n\xa0\ufeff\u200b"
_ADDRESS_LIKE = re.compile(r"://|^(?=\S*+$)\S+\.[a-z]{2}")

IsUrl = Callable[[str], bool]


class Entry(NamedTuple):
    """A line's URL as it was written, or what is wrong with the line."""

    line: int
    url: str
    problem: str = ""


class _Row(NamedTuple):
    """The cells of one line."""

    line: int
    cells: list[str]

    def at(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


class _Table(NamedTuple):
    """How a text would read as a table with one delimiter."""

    delimiter: str
    titles: list[str]  # Empty with no row of titles.
    first_line: int  # The first with a URL.
    evenness: float  # The share of rows that have the usual width.
    is_certain: bool


def entries(text: str, is_url: IsUrl) -> list[Entry] | None:
    """None if the text is no table. Raises UsageError if it could be read in two ways."""
    text = _COMMENT.sub(r"\1", re.sub(r"\r\n?", "\n", text))
    tables = filter(None, (_as_table(text, delimiter, is_url) for delimiter in _DELIMITERS))
    table = max(tables, key=lambda t: (bool(t.titles), t.is_certain, t.evenness), default=None)
    if table is None:
        return None
    if not table.is_certain:
        raise UsageError(
            f"{table.delimiter!r} on line {table.first_line} could part two columns or belong to "
            "the URL. Add a row of titles if this is a table, or put quotes around each URL."
        )
    try:
        rows = list(_rows(text, table.delimiter))
    except csv.Error:
        raise UsageError("a cell is too long. Is a quote left open?") from None
    data = [row for row in rows if row.line >= table.first_line and row.cells != table.titles]
    columns = _url_columns(data, is_url)
    if len(columns) > 1 and len(rows) > 1:
        one, two = (_column_name(column, table.titles) for column in columns[:2])
        raise UsageError(f"columns {one} and {two} both hold URLs. Save a list with only one.")
    return list(_column(rows, columns[0], table)) if len(columns) == 1 else None


def _rows(text: str, delimiter: str) -> Iterator[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    line = 1
    for cells in reader:
        if (row := _Row(line, [cell.strip(_EDGES) for cell in cells])).filled:
            yield row
        line = reader.line_num + 1


def _as_table(text: str, delimiter: str, is_url: IsUrl) -> _Table | None:
    try:
        rows = list(islice(_rows(text, delimiter), _SAMPLE))
    except csv.Error:
        return None
    data = [row for row in rows if any(map(is_url, row.cells))]
    wide = [row for row in data if len(row.cells) > 1]
    if 2 * len(wide) <= len(data):
        return None
    width, count = Counter(len(row.cells) for row in wide).most_common(1)[0]
    above = [row for row in rows if row.line < data[0].line and row.filled > 1]
    above = [row for row in above if not any(map(_ADDRESS_LIKE.search, row.cells))]
    titles = next((row.cells for row in reversed(above) if len(row.cells) >= width), [])
    if not titles and all(row.filled == 1 for row in data):
        return None
    is_certain = bool(titles) or delimiter == "\t" or _has_columns(wide, delimiter, is_url)
    is_even = count == len(data) > 1
    if is_certain or (is_even and not all(_is_one_url(row, delimiter) for row in wide)):
        return _Table(delimiter, titles, data[0].line, count / len(data), is_certain)
    return None


def _has_columns(rows: list[_Row], delimiter: str, is_url: IsUrl) -> bool:
    """Whether most rows could not be one URL each, or have one that plainly ends at the mark."""

    def is_parted(row: _Row) -> bool:
        first, *rest = row.cells
        if not is_url(first) or any(urls.has_scheme(cell) and is_url(cell) for cell in rest):
            return True
        url = urls.parse_typed(first).url
        is_whole = url.endswith("/") or bool(urls.extension(url))
        has_words = any(" " in cell and "/" not in cell for cell in rest) or delimiter in first
        return (is_whole or has_words) and not _is_one_url(row, delimiter)

    return 2 * sum(map(is_parted, rows)) > len(rows)


def _is_one_url(row: _Row, delimiter: str) -> bool:
    """As in `/0,15,00.html`, `/@51.5,0.1`, `?ids=1,2`, `/Paris,_Texas` and `/a;id=1`."""
    line = delimiter.join(row.cells)
    names_file = bool(urls.extension(line)) and media.expected(line) != media.BINARY
    goes_on = re.search(r"/@|\?", row.cells[0]) or re.match(r"_|\w+=", row.cells[1])
    return names_file or (" " not in line and bool(goes_on))


def _url_columns(rows: list[_Row], is_url: IsUrl) -> list[int]:
    """A title such as `Node.js` passes for a host, so without schemes most of a column must."""
    found: dict[int, list[_Row]] = {}
    filled: Counter[int] = Counter()
    for row in rows:
        for column, cell in enumerate(row.cells):
            filled[column] += bool(cell)
            if is_url(cell):
                found.setdefault(column, []).append(row)
    columns: list[int] = []
    for column in sorted(found, key=lambda column: -len(found[column])):
        # A page with no title often has its URL for one.
        own = [r.cells[column] for r in found[column] if r.cells[column] not in map(r.at, columns)]
        if any("://" in cell for cell in own) or 2 * _hosts(own) > filled[column]:
            columns.append(column)
    return sorted(columns)


def _hosts(cells: Iterable[str]) -> int:
    """How many are not the names of files."""
    return sum("/" in cell or media.expected(f"/{cell}") == media.BINARY for cell in cells)


def _column_name(column: int, titles: list[str]) -> str:
    title = titles[column] if column < len(titles) else ""
    return f"{column + 1} ({title[:40]})" if title else str(column + 1)


def _column(rows: list[_Row], column: int, table: _Table) -> Iterator[Entry]:
    for row in rows:
        cell = row.at(column)
        is_title = row.line < table.first_line and not _ADDRESS_LIKE.search(cell)
        if is_title or row.cells == table.titles:
            continue
        if any(re.search(r"\n.*://", each) and table.delimiter in each for each in row.cells):
            yield Entry(row.line, "", "a cell runs on over other URLs. Is a quote left open?")
        if table.titles and any(row.cells[len(table.titles) :]):
            problem = f"it has too many cells. Put quotes around any with {table.delimiter!r}."
            yield Entry(row.line, "", problem)
        elif cell:
            yield Entry(row.line, cell)
