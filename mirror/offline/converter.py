"""Runs conversions: here at first, and in worker processes once there are some."""

from collections import OrderedDict
from collections.abc import Iterator
from concurrent.futures import Future, wait
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

from mirror.limits import MB
from mirror.links.document import Document
from mirror.offline import search_boxes
from mirror.offline.convert import Places, Settings, convert, needs_runtime
from mirror.system.processes import Processes

T = TypeVar("T")

_MOST_PENDING = 24
_KEPT_PAGES = 24
_KEPT_BYTES = 2 * MB  # A parsed page is many times the size of its body.
# In a worker process: what it has just read, and will soon be asked to convert.
_kept: OrderedDict[str, Document] = OrderedDict()


class Converted(NamedTuple):
    """A browsable file, and what its capture records of it."""

    data: bytes
    has_runtime: bool = False
    search_boxes: str = ""
    is_exact: bool = False


class Converter(Generic[T]):
    """Each conversion has a label, which comes back with its result."""

    def __init__(self, processes: Processes) -> None:
        self._processes = processes
        self._pending: OrderedDict[str, tuple[T, Future[Converted]]] = OrderedDict()

    @property
    def is_busy(self) -> bool:
        return bool(self._pending)

    def wait(self, seconds: float) -> None:
        wait([future for _, future in islice(self._pending.values(), 1)], seconds)

    def submit(
        self, url: str, label: T, *given: *tuple[Document, Places, Settings]
    ) -> Converted | Exception | None:
        """It overtakes any conversion of the same URL. None means that `finished` will tell."""
        if self._processes.is_ready:
            future = self._processes.submit(given[0].url, _convert_elsewhere, *given)
            self._pending[url] = label, future
            return None
        self._pending.pop(url, None)
        try:
            return _convert(*given)
        except Exception as error:  # A parser's fault must cost this page and no more.
            return error

    def finished(self, waits: bool = False) -> Iterator[tuple[T, Converted | BaseException]]:
        """Results in order. It waits for all if asked to, and otherwise while too many are due."""
        while self._pending:
            url, (label, future) = next(iter(self._pending.items()))
            if not (future.done() or waits or len(self._pending) > _MOST_PENDING):
                return
            outcome = future.exception() or future.result()
            del self._pending[url]
            yield label, outcome


def keep(document: Document) -> None:
    _kept.pop(document.url, None)
    room = _KEPT_BYTES - sum(len(each.data) for each in _kept.values())
    while _kept and (room < 0 or len(_kept) >= _KEPT_PAGES):
        room += len(_kept.popitem(last=False)[1].data)
    _kept[document.url] = document


def _convert_elsewhere(original: Document, places: Places, settings: Settings) -> Converted:
    kept = _kept.pop(original.url, None)
    return _convert(kept if kept and kept.data == original.data else original, places, settings)


def _convert(original: Document, places: Places, settings: Settings) -> Converted:
    return Converted(
        convert(original, places, settings),
        has_runtime=needs_runtime(original, settings.options),
        search_boxes=search_boxes.digest(original.page),
    )
