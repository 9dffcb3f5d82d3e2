"""Turn a website into a folder that works offline. The manual describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mirror.errors import MirrorError
from mirror.events import Failure, Fetched, Notice, Progress, Summary, Verdict
from mirror.version import VERSION

if TYPE_CHECKING:
    from mirror.copy import Copy, save_page
    from mirror.crawler import Crawler
    from mirror.retriever import Retriever

__version__ = VERSION
__all__ = [
    "Copy",
    "Crawler",
    "Failure",
    "Fetched",
    "MirrorError",
    "Notice",
    "Progress",
    "Retriever",
    "Summary",
    "Verdict",
    "save_page",
]


def __getattr__(name: str) -> Any:
    """These load on first use, so that `--help` and the offline tools start quickly."""
    if name in ("Copy", "Crawler", "Retriever"):
        return getattr(import_module(f"mirror.{name.lower()}"), name)
    if name == "save_page":
        return import_module("mirror.copy").save_page
    raise AttributeError(f"module 'mirror' has no attribute {name!r}")
