"""Variants of a page: sorts, filters and the like, which differ from a known URL in one parameter.

Each parameter has an allowance. A variant uses some, and one that brings new text or links earns
more, so a parameter that selects content goes on for as long as it does.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from mirror import limits, urls
from mirror.model import Job, Revisit, Use
from mirror.policy.budget import Budget
from mirror.urls.conventions import PAGING_NAME

# These are cut only as an endless series is, since a list may have many pages that are alike.
_PAGING = re.compile(rf"{PAGING_NAME}|\w*id", re.I)
# A folder named by a hash, as for the files of one commit, is a parameter in the path.
_REVISION = re.compile(r"(?<=/)[0-9a-f]{32,64}(?=/.)")
_NUMBERED = re.compile(r"[^/]*\d[^/]*")
_VOLATILE = re.compile(r"\b(?:\d+(?:\.\d+)? ?[mµn]s|\d+\.\d{3,}|\d+:\d\d:\d\d|[0-9a-f]{10,})\b")
_EARNED = 3
_DOUBTED = 2  # The allowance where a parameter has already run out on other paths.
_PROVEN = 60  # With this much in hand, a parameter's pages need not be read.
_SHELL_LENGTH = 200  # With less text, it may be a script that shows the content.
_MOST_LINES = 500_000


class _Parameter(NamedTuple):
    path_shape: str
    name: str


class Variants:
    """Makes variants wait while their parameter has no room, and frees them when it earns some."""

    def __init__(
        self,
        saved: Iterable[str],
        is_known: Callable[[str], bool],
        read: Callable[[str], list[str]],
    ) -> None:
        """`read` gives a saved page's text. What is `saved` already has used its allowance."""
        self._is_known = is_known
        self._read = read
        self._saved = {url for url in saved if _may_vary(url)}
        self._budgets = defaultdict[_Parameter, Budget](lambda: Budget(limits.VARIANTS))
        for url in self._saved:
            for parameter in _parameters(url):
                self._budgets[parameter].spend()
        self._waiting = defaultdict[_Parameter, deque[Job]](deque)
        self._on_trial: dict[str, _Parameter] = {}
        self._queries: set[int] = set()
        self._lines: set[int] = set()
        self._exhausted: set[str] = set()
        self._bases: set[str] = set()

    def objection(self, job: Job) -> str:
        """The pattern of the variants that a job must wait among, or nothing if it may go."""
        url = job.url
        if not _may_vary(url) or job.hops or not _is_link(job) or hash(url) in self._queries:
            return ""
        varied = [each for each in self._varied(url) if not _PAGING.fullmatch(each.name)]
        if varied:
            parameter = min(varied, key=lambda each: self._budgets[each].left)
            if url not in self._saved:
                if not self._has_room(parameter):
                    self._waiting[parameter].append(job)
                    return "/HASH/" if parameter.name == "/" else f"?{parameter.name}=*"
                self._budgets[parameter].spend()
            self._on_trial[url] = parameter
        self._remember(url)
        return ""

    def judge(self, url: str, leads_to: Iterable[Job]) -> list[Job]:
        """A page has been saved, and has led to new jobs. Returns those that may now go."""
        if (parameter := self._on_trial.pop(url, None)) is None:
            return []
        if self._budgets[parameter].left > limits.VARIANTS + _PROVEN:
            return self._release(parameter, 0)
        base = _split(url)[0]
        if base not in self._bases:
            self._bases.add(base)
            self._has_new_text(self._read(base))
        lines = self._read(url)
        leads_on = any(_is_content(job, base) for job in leads_to if job.url not in self._on_trial)
        if self._has_new_text(lines) or leads_on:
            return self._release(parameter, _EARNED)
        is_shell = sum(map(len, lines)) < _SHELL_LENGTH
        return self._release(parameter, 1 if is_shell else 0)

    def refund(self, url: str) -> list[Job]:
        """A URL gave no page, which says nothing of its parameter."""
        parameter = self._on_trial.pop(url, None)
        return self._release(parameter, 1) if parameter else []

    def _release(self, parameter: _Parameter, earned: int) -> list[Job]:
        self._budgets[parameter].earn(earned)
        waiting, released = self._waiting[parameter], []
        while waiting and self._has_room(parameter):
            if not self.objection(job := waiting.popleft()):
                released.append(job)
        if waiting and parameter not in self._on_trial.values():
            self._exhausted.add(parameter.name)
        return released

    def _has_room(self, parameter: _Parameter) -> bool:
        withheld = limits.VARIANTS - _DOUBTED if parameter.name in self._exhausted else 0
        return self._budgets[parameter].left > withheld

    def _varied(self, url: str) -> list[_Parameter]:
        """The parameters in which alone a URL differs from a known one."""
        base, pairs = _split(url)

        def is_known(query: frozenset[tuple[str, str]]) -> bool:
            return hash((base, query)) in self._queries if query else self._is_known(base)

        names = [
            name
            for name, value in sorted(pairs)
            if is_known(rest := pairs - {(name, value)})
            or hash((base, rest, name)) in self._queries
        ]
        return [_Parameter(_shape(base), name) for name in ([""] if is_known(pairs) else names)]

    def _remember(self, url: str) -> None:
        base, pairs = _split(url)
        self._queries |= {hash(url), hash((base, pairs))}
        self._queries.update(hash((base, pairs - {pair}, pair[0])) for pair in pairs)

    def _has_new_text(self, lines: list[str]) -> bool:
        if len(self._lines) > _MOST_LINES:
            self._lines.clear()
        before = len(self._lines)
        self._lines.update(hash(_VOLATILE.sub("", line)) for line in lines)
        return len(self._lines) > before


def _may_vary(url: str) -> bool:
    return "?" in url or bool(_REVISION.search(url))


def _is_link(job: Job) -> bool:
    return Use.is_navigation(job.use) and not Use.is_needed(job.use)


def _is_content(job: Job, base: str) -> bool:
    is_new = Use.is_certain(job.use) and not isinstance(job, Revisit)
    return is_new and _split(job.url)[0] != base


def _split(url: str) -> tuple[str, frozenset[tuple[str, str]]]:
    """A parameter that is set to nothing is as good as absent. A bare word is a nameless value."""
    base, _, query = url.partition("?")
    parts = (part.partition("=") if "=" in part else ("", "", part) for part in query.split("&"))
    pairs = [(name, value) for name, _, value in parts if value]
    pairs += [("/", revision) for revision in _REVISION.findall(base)]
    return _REVISION.sub("*", base), frozenset(pairs)


def _parameters(url: str) -> list[_Parameter]:
    base, pairs = _split(url)
    return [_Parameter(_shape(base), name) for name in {"", *dict(pairs)}]


def _shape(base: str) -> str:
    return _NUMBERED.sub("N", urls.path(base))
