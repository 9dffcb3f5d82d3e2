"""The default marker's images, which lie beside the library's style sheet."""

from collections.abc import Iterator

from mirror.links.generators import Code, CodeRule


def _markers(_code: Code) -> Iterator[str]:
    return (f"images/marker-{name}.png" for name in ("icon", "icon-2x", "shadow"))


RULES = [CodeRule("leaflet-default-icon-path", _markers)]
