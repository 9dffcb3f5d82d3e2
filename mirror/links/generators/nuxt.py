"""The manifests of the build, which the router reads before it goes anywhere."""

import re
from collections.abc import Iterator

from mirror.links.generators import Code, CodeRule

_BUILD = re.compile(r"""buildId"?:\s*"([\w-]+)",\s*"?buildAssetsDir"?:\s*"([^"]+)\"""")


def _manifests(code: Code) -> Iterator[str]:
    if match := _BUILD.search(code.text):
        build, assets = match.groups()
        site = next((url[: url.index(assets)] for url in code.scripts if assets in url), "")
        yield f"{site}{assets}builds/meta/{build}.json"
        yield f"{site}{assets}builds/latest.json"


RULES = [CodeRule("buildAssetsDir", _manifests)]
