"""Each page's full chunk. Its lean one is named by the page's own preload link."""

import re
from collections.abc import Iterator

from mirror import urls
from mirror.links.generators import Code, CodeRule

_PAGE = re.compile(r'\\?"([^"\\]{1,300}\.md)\\?":\\?"([\w-]{6,16})\\?"')


def _chunks(code: Code) -> Iterator[str]:
    if re.match(r"\s*window\.__VP_HASH_MAP__\s*=", code.text) and code.scripts:
        app = next((script for script in code.scripts if "/app." in script), code.scripts[0])
        folder = urls.folder(app).removesuffix("chunks/")
        for name, digest in _PAGE.findall(code.text.partition("__VP_SITE_DATA__")[0]):
            yield f"{folder}{name}.{digest}.js"


RULES = [CodeRule("__VP_HASH_MAP__", _chunks)]
