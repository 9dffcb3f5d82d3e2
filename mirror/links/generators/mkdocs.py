"""The search worker loads a stemmer for each language but English."""

import json
from collections.abc import Iterator

from mirror.links.generators import FileRule

_SPLITTERS = {"ja": "tinyseg", "hi": "wordcut", "th": "wordcut"}


def _stemmers(data: bytes, _url: str) -> Iterator[str]:
    others = [name for name in json.loads(data)["config"]["lang"] if name != "en"]
    for name in [*others, "stemmer.support", "multi"] if others else ():
        yield f"../assets/javascripts/lunr/min/lunr.{name}.min.js"
        yield f"lunr.{name}.js"
    for name, splitter in _SPLITTERS.items():
        if name in others:
            yield f"../assets/javascripts/lunr/{splitter}.js"


RULES = [FileRule("/search_index.json", _stemmers)]
