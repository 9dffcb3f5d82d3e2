"""The times as a bar chart in SVG."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

_WIDTH, _MARGIN, _TOP, _ROW = 760, 24, 78, 30
_LEFT, _LONGEST = 244, 430


class Bar(NamedTuple):
    label: str
    seconds: float
    kind: Literal["ours", "other", "small"]


def draw(title: str, subtitle: str, bars: Sequence[Bar], limit: float) -> str:
    """The fastest comes first. `limit` is drawn as a line, unless it is 0."""
    bars = sorted(bars, key=lambda bar: bar.seconds)
    notes = [f"Dashed: the limit, requests × round trip ÷ connections = {limit:.1f} s."] * bool(
        limit
    )
    if any(bar.kind == "small" for bar in bars):
        notes.append("Hollow: crawlers that only download, and make no browsable copy.")
    bottom = _TOP + _ROW * len(bars)
    height = bottom + 18 * len(notes) + _MARGIN
    scale = _LONGEST / max(bars[-1].seconds, limit)

    size = {"viewBox": f"0 0 {_WIDTH} {height}", "width": str(_WIDTH), "height": str(height)}
    svg = Element("svg", size, xmlns="http://www.w3.org/2000/svg", role="img")
    _add(svg, "title", text=f"{title}. {subtitle}")
    _add(svg, "desc", text="; ".join(f"{bar.label}: {bar.seconds:.1f} s" for bar in bars))
    _add(svg, "style", text=Path(__file__).with_name("chart.css").read_text())
    _add(svg, "rect", "ground", x=0.5, y=0.5, width=_WIDTH - 1, height=height - 1, rx=8)
    _add(svg, "text", "title", title, x=_MARGIN, y=36)
    _add(svg, "text", "faint", subtitle, x=_MARGIN, y=57)
    rows = [(_TOP + _ROW * number, bar) for number, bar in enumerate(bars)]
    for y, bar in rows:
        _add(_add(svg, "g", bar.kind), "rect", x=_LEFT, y=y, width=bar.seconds * scale, height=20)
    if limit:
        x = _LEFT + limit * scale
        _add(svg, "line", x1=x, x2=x, y1=_TOP - 6, y2=bottom - 4)
    for y, bar in rows:  # After the line, so that it never crosses a figure.
        group, end = _add(svg, "g", bar.kind), _LEFT + bar.seconds * scale
        _add(group, "text", "name", bar.label, x=_LEFT - 10, y=y + 15)
        _add(group, "text", "value", f"{bar.seconds:.1f} s", x=end + 8, y=y + 15)
    for number, note in enumerate(notes, 1):
        _add(svg, "text", "faint", note, x=_MARGIN, y=bottom + 18 * number)
    ElementTree.indent(svg)
    return ElementTree.tostring(svg, encoding="unicode") + "\n"


def _add(parent: Element, tag: str, style: str = "", text: str = "", **numbers: float) -> Element:
    attributes = {name: f"{round(value, 1):g}" for name, value in numbers.items()}
    element = ElementTree.SubElement(parent, tag, attributes | ({"class": style} if style else {}))
    element.text = text
    return element
