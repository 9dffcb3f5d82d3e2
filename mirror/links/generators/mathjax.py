"""MathJax 3 loads its fonts, and a TeX extension when a formula first needs it."""

import re
from collections.abc import Iterator

from mirror.links.generators import Code, CodeRule


def _fonts(code: Code) -> Iterator[str]:
    for name in re.findall(r"%%URL%%/(MathJax_[\w-]+\.woff)", code.text):
        yield f"output/chtml/fonts/woff-v2/{name}"


def _extensions(code: Code) -> Iterator[str]:
    if table := re.search(r"autoload:\(0,\w+\.expandable\)\(\{([^{}]*)", code.text):
        yield from (f"input/tex/extensions/{name}.js" for name in re.findall(r"(\w+):", table[1]))


RULES = [CodeRule("%%URL%%/MathJax_", _fonts), CodeRule("autoload:(0,", _extensions)]
