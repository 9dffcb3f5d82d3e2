"""What our own pages share: Jinja with autoescape, `page.html` to extend, and `base.css`.

Each package keeps its own templates, styles and scripts. They are named from the root of the
package, as in "report/templates/report.html".
"""

import functools
from pathlib import Path
from typing import TYPE_CHECKING

from mirror.assets import words

if TYPE_CHECKING:
    from jinja2 import Environment, Template
    from markupsafe import Markup

_ROOT = Path(__file__).parent.parent

_BUILT_INS = """
    AbortController Array Blob Boolean CSS Date DOMParser Document Element Event FormData Headers
    JSON Map Math MutationObserver Node Number Object Promise Proxy Range Reflect RegExp Request
    Response Set String Symbol Text URL URLSearchParams WeakMap WeakSet XMLHttpRequest console
    history navigator parent performance"""


def read(name: str) -> str:
    return (_ROOT / name).read_text(encoding="utf-8")


def render(template: str, /, **values: object) -> "Markup":
    """Every value is escaped, apart from what this function returned."""
    from markupsafe import Markup

    return Markup(load(template).render(values))


def encoded(template: str, /, **values: object) -> bytes:
    """A page as UTF-8. A name that is not valid Unicode costs only its own characters."""
    return str(render(template, **values)).encode(errors="replace")


def load(template: str) -> "Template":
    """Each is compiled once."""
    return _environment().get_template(template)


@functools.cache
def _environment() -> "Environment":
    import jinja2
    from markupsafe import Markup

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ROOT),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,  # It costs more than it saves, for a page that is rendered once.
    )
    environment.globals["inline"] = lambda name: Markup(read(name))
    environment.filters |= {
        "amount": words.amount,
        "counted": words.counted,
        "duration": words.duration,
        "when": words.when,
        "number": "{:,}".format,
    }
    return environment


def own_scope(code: str) -> str:
    """A script for a site's page. It keeps the built-ins, whose names an old page may reuse."""
    taken = f"const {{ {', '.join(_BUILT_INS.split())} }} = window;"
    return f'(() => {{\n"use strict";\n{taken}\n{code}}})();\n'
