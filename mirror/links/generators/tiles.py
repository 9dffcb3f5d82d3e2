"""The first levels of a map or a zoomable image whose tiles are the site's own."""

import re
from collections.abc import Iterator
from itertools import product

from mirror.links.generators import Code, CodeRule

_TEMPLATE = re.compile(r"""["'`]((?!//)[\w./-]{0,200}\{z\}/\{[xy]\}/\{[xy]\}\.\w{3,4})["'`]""")
_LEVELS = 4


def _tiles(code: Code) -> Iterator[str]:
    for template, z in product(dict.fromkeys(_TEMPLATE.findall(code.text)), range(_LEVELS)):
        yield from (template.format(z=z, x=x, y=y) for x, y in product(range(2**z), repeat=2))


RULES = [CodeRule("{z}/{", _tiles)]
