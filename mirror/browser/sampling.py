"""Which pages are worth running, so that the cost grows with the kinds of page.

Each way of choosing has a budget. A visit spends some, and one that finds what the scanners
did not earns more. So a kind whose pages have data of their own is loaded to its last page.
"""

from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field
from typing import NamedTuple

from mirror.links.traits import Traits
from mirror.policy.budget import Budget

_Code = frozenset[str]

_EARNED = 6
_IDLE = 3  # Pages with the same markup that may find nothing, before the rest are passed over.
_UNRELATED = 150  # Kinds that share no code with any that was tried.
_VARIANTS = 10  # Kinds that add code of their own to one template.
_MIXTURES = 4  # Kinds with no code that is new.
_UNUSUAL = 4  # Pages with markup that is new.
_SHELLS = 10  # Shells whose controls are used. All are loaded.
_MOST_UNUSUAL = 2000
_OVERHEAD = 30_000  # What any visit costs, as characters of a page.


class Choice(NamedTuple):
    """A page to run, and whether to use its controls or only read it."""

    url: str
    uses_controls: bool


@dataclass(slots=True)
class _Kind:
    """The pages that run the same code, and what visits to them have found."""

    pages: dict[str, int] = field(default_factory=dict)  # Each with a hash of its markup.
    # By markup, the visits that found nothing. One that found something counts against them.
    idle: Counter[int] = field(default_factory=Counter)
    budget: Budget = field(default_factory=lambda: Budget(2))
    reports: int = 0
    needs_controls: bool = True


class Sampler:
    """Is offered every page with scripts, and says which to run next."""

    def __init__(self, explores: bool, loads_all: bool) -> None:
        self._explores = explores
        self._loads_all = loads_all
        self._kinds = defaultdict[_Code, _Kind](_Kind)
        self._new_kinds: deque[_Code] = deque()
        self._shells: deque[tuple[str, _Code]] = deque()
        self._unusual: dict[str, Traits] = {}
        self._offered_markup: set[str] = set()
        self._tried_code: set[str] = set()
        self._tried_markup: set[str] = set()
        self._budgets: dict[_Code | str, Budget] = {}
        self._charged: dict[str, _Code | str] = {}

    def offer(self, url: str, traits: Traits) -> None:
        if traits.code not in self._kinds:
            self._new_kinds.append(traits.code)
        self._kinds[traits.code].pages[url] = hash(traits.markup)
        if traits.is_shell:
            self._shells.append((url, traits.code))
        elif not traits.markup <= self._offered_markup and len(self._unusual) < _MOST_UNUSUAL:
            self._offered_markup |= traits.markup
            self._unusual[url] = traits

    def next(self) -> Choice | None:
        """There may be more after `learn`."""
        if not self._explores:
            return self._by_kind()
        return self._of_new_kind() or self._shell() or self._most_unusual() or self._by_kind()

    def next_early(self) -> Choice | None:
        """A page that `next` would choose, whatever is yet to be offered or learnt."""
        return self._of_new_kind(may_pass_over=False)

    def begin(self, traits: Traits, uses_controls: bool) -> None:
        """A page is being run, or was in an earlier run."""
        self._kinds[traits.code].budget.spend()
        self._tried_markup |= traits.markup
        if uses_controls:
            self._tried_code |= traits.code

    def learn(self, url: str, traits: Traits, by_reading: bool, by_using: bool) -> None:
        """Whether a visit found something, and how."""
        kind = self._kinds[traits.code]
        if (account := self._charged.pop(url, None)) is not None and (by_reading or by_using):
            self._budgets[account].earn(2)
        kind.idle[hash(traits.markup)] += -_EARNED if by_reading or by_using else 1
        if kind.reports:  # What the first finds may well be common to all.
            kind.needs_controls &= by_using
            if by_reading or by_using:
                if not kind.budget.has_room:
                    kind.budget.reset()
                kind.budget.earn(_EARNED)
        kind.reports += 1

    def _of_new_kind(self, may_pass_over: bool = True) -> Choice | None:
        while self._new_kinds:
            code = self._new_kinds.popleft()
            kind, known = self._kinds[code], code & self._tried_code
            if not (url := next(iter(kind.pages), "")):
                continue
            if known == code:
                size = _MIXTURES
            elif known:
                size = _VARIANTS
            else:
                size = _UNRELATED
            if self._charge(url, "mixtures" if known == code else known, size):
                return self._take(url, code, True)
            if not may_pass_over:
                self._new_kinds.appendleft(code)
                return None
            kind.budget.reset()
        return None

    def _shell(self) -> Choice | None:
        while self._shells:
            url, code = self._shells.popleft()
            if url in self._kinds[code].pages:
                return self._take(url, code, self._charge(url, "shells", _SHELLS))
        return None

    def _most_unusual(self) -> Choice | None:
        if not self._budgets.setdefault("unusual", Budget(_UNUSUAL)).has_room:
            return None
        novelty = {
            url: len(t.markup - self._tried_markup) / (t.size + _OVERHEAD)
            for url, t in self._unusual.items()
        }
        url = max(novelty, key=lambda url: (novelty[url], url), default="")
        if not novelty.get(url):
            self._unusual.clear()
            return None
        self._charge(url, "unusual", _UNUSUAL)
        return self._take(url, self._unusual[url].code, True)

    def _by_kind(self) -> Choice | None:
        for code, kind in self._kinds.items():
            is_sample = self._explores and kind.budget.has_room
            while kind.pages and (is_sample or self._loads_all):
                url, markup = kind.pages.popitem()
                if self._loads_all or kind.idle[markup] < _IDLE:
                    return self._take(url, code, is_sample and kind.needs_controls)
        return None

    def _charge(self, url: str, account: _Code | str, size: int) -> bool:
        if not self._budgets.setdefault(account, Budget(size)).try_to_spend():
            return False
        self._charged[url] = account
        return True

    def _take(self, url: str, code: _Code, uses_controls: bool) -> Choice:
        self._kinds[code].pages.pop(url, None)
        self._unusual.pop(url, None)
        return Choice(url, uses_controls)


class Experience:
    """What was tried in vain. Pages that share a script or a sheet are taken to share controls."""

    def __init__(self) -> None:
        self._tried = defaultdict[str, set[str]](set)

    def add(self, files: _Code, tried: frozenset[str]) -> None:
        for url in files:
            self._tried[url] |= tried

    def of(self, files: _Code) -> frozenset[str]:
        return frozenset().union(*(self._tried.get(url, ()) for url in files))
