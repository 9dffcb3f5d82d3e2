"""What the copy's bytes are spent on."""

from collections.abc import Sequence
from typing import NamedTuple

from mirror import assets
from mirror.report import sizes
from mirror.report.names import visible
from mirror.report.subject import Subject
from mirror.urls.naming import href_from_own_page

_LARGEST = 10


class _Row(NamedTuple):
    """One bar of a chart."""

    label: str
    files: int
    size: int
    parts: list[tuple[int, str, int, str]]  # Each type's colour, name, size and width.


def render(subject: Subject) -> str:
    largest = subject.copy.captures.largest(_LARGEST)
    charts = {"section": sizes.by_section(subject.folders), "type": subject.types}
    return assets.render(
        "report/templates/size.html",
        usage=subject.usage,
        charts={by: _rows(bars) for by, bars in charts.items()},
        largest=[(visible(path), href_from_own_page(path), size) for path, size in largest],
    )


def _rows(bars: Sequence[sizes.Bar]) -> list[_Row]:
    longest = max((bar.sizes.total() for bar in bars), default=0) or 1
    rows = []
    for label, files, by_type in bars:
        parts = [
            (colour, name, by_type[name], f"{by_type[name] / longest:.2%}")
            for colour, name in enumerate(sizes.TYPES)
            if name in by_type
        ]
        rows.append(_Row(visible(label), files, by_type.total(), parts))
    return rows
