"""Each page's data, and the static queries that the data names."""

import json
import re
from collections.abc import Iterator

from mirror import urls
from mirror.links.generators import Code, CodeRule, FileRule


def _page_data(code: Code) -> Iterator[str]:
    if page := re.search(r'window\.pagePath="([^"]*)"', code.text):
        prefix = urls.path(code.url).removesuffix("index.html").rstrip("/")
        prefix = prefix.removesuffix(page[1].rstrip("/"))
        yield f"{prefix}/page-data/{page[1].strip('/') or 'index'}/page-data.json"
        yield f"{prefix}/page-data/app-data.json"


def _static_queries(data: bytes, url: str) -> Iterator[str]:
    site = url[: url.index("/page-data/")]
    for digest in json.loads(data)["staticQueryHashes"]:
        yield f"{site}/page-data/sq/d/{digest}.json"


RULES = [CodeRule("window.pagePath=", _page_data), FileRule("/page-data.json", _static_queries)]
