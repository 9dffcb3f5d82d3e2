"""From one file that a script was seen to ask for, the others of its family.

No visit loads every part of a search index or every tile of a map. A name that holds a small number
has neighbours. A name that a script lists is one of a table.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from mirror import limits, urls
from mirror.policy.budget import Budget
from mirror.urls.conventions import SERVER_SIDE

_MISSES = 4  # Wrong guesses that a table is allowed. Each right one allows two more.
_EARNED = 3
_PLACES = 3  # Where a name stands in the scripts, each of which may be its table.
_REACH = 20_000  # Characters either side of such a place.
_FEW = 64  # A larger number names a thing, and is no place in a series.
_TILE = re.compile(r"(.*/)(\d\d?)/(\d{1,7})([/_-])(\d{1,7})((?:@2x)?\.\w+)")
_COUNTER = re.compile(r"(.*?)((?<=[_-])[0-9a-f]{1,2}|(?<![\dvh@])(?<!\d\.)\d{1,3})(\.[a-z]\w*)")
_LAST_WORD = re.compile(r"[a-z0-9]{8,}(?=\.[a-z]\w*\Z)")
_RANDOM = re.compile(r"\d[a-z]+\d+[a-z]+\d|[^\daeiou]{6}|\d[a-z]*[^\daeiou]{3}|q[^u]")
_NAME = r"[A-Za-z_][\w-]{1,79}"
_NAME_PARTS = re.compile(r"(?:[a-z]+-)?(.+?)(?:[_-][0-9a-f]{1,2})?(?:\.min)?\.[a-z]\w*")


def is_file(url: str) -> bool:
    """An application answers for any number, so only what looks like a file has a family."""
    return urls.extension(url) not in ("", *SERVER_SIDE)


def neighbours(url: str) -> list[str]:
    path, mark, query = url.partition("?")
    if tile := _TILE.fullmatch(path):
        z, x, y = int(tile[2]), int(tile[3]), int(tile[5])
        near = [(z, x + 1, y), (z, x - 1, y), (z, x, y + 1), (z, x, y - 1), (z - 1, x // 2, y // 2)]
        near += [(z + 1, 2 * x + a, 2 * y + b) for a in (0, 1) for b in (0, 1)]
        inside = (each for each in near if min(each) >= 0 and max(each[1:]) < 2 ** each[0])
        return [f"{tile[1]}{z}/{x}{tile[4]}{y}{tile[6]}{mark}{query}" for z, x, y in inside]
    folder = urls.folder(path)
    if not (counter := _COUNTER.fullmatch(path, len(folder))):
        return []
    return [f"{folder}{counter[1]}{n}{counter[3]}{mark}{query}" for n in _next_to(counter[2])]


def _next_to(digits: str) -> list[str]:
    """After 9 comes 10 or a, and there is no telling which."""
    found = []
    for base, style in ((10, "d"), (16, "x")):
        if base == 16 or digits.isdigit():
            number, width = int(digits, base), len(digits) * digits.startswith("0")
            found += [f"{n:0{width or 1}{style}}" for n in (number + 1, number - 1) if n >= 0]
    return list(dict.fromkeys(found))


def starts_series(url: str) -> bool:
    path = url.partition("?")[0]
    if (word := _LAST_WORD.search(path)) and _RANDOM.search(word[0]):
        return False  # A hash or a token, which ends in a digit by chance.
    counter = _COUNTER.fullmatch(path, len(urls.folder(path)))
    if counter and counter[2].isdigit():
        return bool(int(counter[2]) < _FEW or _TILE.fullmatch(path))
    return bool(counter or _TILE.fullmatch(path))


class Table:
    """The names that stand in scripts as one that was asked for does, and their URLs."""

    def __init__(self, prefix: str, suffix: str, pattern: re.Pattern[str]) -> None:
        self._prefix = prefix
        self._suffix = suffix
        self._pattern = pattern
        self._names: deque[str] = deque()
        self._known: set[str] = set()
        self._budget = Budget(_MISSES)

    def read(self, text: str, at: int = 0) -> None:
        """Take the names in a script, nearest to `at` first."""
        reach = _REACH if at else len(text)
        matches = self._pattern.finditer(text, max(0, at - reach), at + reach)
        for match in sorted(islice(matches, limits.FAMILY), key=lambda m: abs(m.start() - at)):
            if match[1] not in self._known and len(self._known) < limits.FAMILY:
                self._known.add(match[1])
                self._names.append(match[1])

    def guesses(self) -> Iterator[str]:
        while self._names and self._budget.try_to_spend():
            name = self._names.popleft()
            yield self._prefix + name + self._suffix.replace("\0", name)

    def reward(self) -> None:
        self._budget.earn(_EARNED)


def tables(url: str, scripts: Iterable[str]) -> list[Table]:
    """A table for each of the first places where the scripts hold a URL's name in quotes."""
    found: dict[str, Table] = {}
    for text in scripts:
        for prefix, name, suffix in _readings(url):
            for match in islice(re.finditer(rf"""(["']){re.escape(name)}\1""", text), _PLACES * 4):
                pattern = _like(text, match)
                if pattern not in found and len(found) < _PLACES:
                    table = found[pattern] = Table(prefix, suffix, re.compile(pattern))
                    table.read(text, match.start())
    return list(found.values())


def _readings(url: str) -> list[tuple[str, str, str]]:
    """Ways to split a URL around a name. In the suffix, NUL stands for the name again."""
    path, mark, query = url.partition("?")
    folder = urls.folder(path)
    file = path[len(folder) :]
    parts = _NAME_PARTS.fullmatch(file)
    readings = []
    for name in dict.fromkeys([file.partition(".")[0], parts[1] if parts else ""]):
        if re.fullmatch(_NAME, name) and name not in ("index", "main", "plugin", "style"):
            before, _, after = file.partition(name)
            after = re.sub(r"^([_-])[0-9a-f]{1,2}(?=\.)", r"\g<1>0", after) + mark + query
            if folder.endswith(f"/{name}/"):
                readings.append((folder[: -len(name) - 1], name, f"/{before}\0{after}"))
            else:
                readings.append((folder + before, name, after))
    return readings


def _like(text: str, place: re.Match[str]) -> str:
    """A pattern for a quoted name between the same marks, or for any item of the same list."""
    before = text[max(0, place.start() - 40) : place.start()].rstrip()[-1:]
    after = text[place.end() : place.end() + 40].lstrip()[:1]
    if before + after in ("[,", ",,", "[]"):
        opening, closing = r"[\[,]", r"[\],]"
    else:
        opening, closing = re.escape(before), re.escape(after)
    return rf"{opening}\s{{0,40}}{place[1]}({_NAME}){place[1]}(?=\s{{0,40}}{closing})"
