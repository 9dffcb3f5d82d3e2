"""The parts of the search index, and the branches of the tree of contents."""

import re
from collections.abc import Iterator

from mirror.links.generators import Code, CodeRule

_SECTION = re.compile(r'(\d+): "([^"]*)"')
_BRANCH = re.compile(r'", "([\w/-]+)" \]')


def _search(code: Code) -> Iterator[str]:
    """There is a file for each first letter in each section."""
    letters, _, names = code.text.partition("var indexSectionNames")
    sections = dict(_SECTION.findall(names.partition("}")[0]))
    for number, initials in _SECTION.findall(letters) if sections else ():
        yield from (f"{sections[number]}_{at:x}.js" for at in range(len(initials)))


def _result_pages(code: Code) -> Iterator[str]:
    """Older versions show each part in a frame, as a page of its own."""
    yield "nomatches.html"
    yield from (name.removesuffix(".js") + ".html" for name in _search(code))


def _branches(code: Code) -> Iterator[str]:
    if not re.match(r"(/\*.*?\*/\s*)?var \w+ =\s*\[\s*\[ ", code.text[:4000], re.S):
        return
    # With CREATE_SUBDIRS, a file two folders down names others from the top.
    top = "../../" if re.search(r"/d[0-9a-f]/d[0-9a-f]{2}/[^/]*$", code.url) else ""
    yield from (f"{top}{name}.js" for name in _BRANCH.findall(code.text))
    index = code.text.partition("var NAVTREEINDEX")[2].partition("]")[0]
    yield from (f"navtreeindex{at}.js" for at in range(index.count('"') // 2))


RULES = [
    CodeRule("var indexSectionsWithContent", _search),
    CodeRule("var indexSectionsWithContent", _result_pages),
    CodeRule('" ]', _branches),
]
