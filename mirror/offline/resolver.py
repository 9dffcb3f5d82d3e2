"""Which saved response answers an address. `serve`, a published site and the runtime go by this.

`policy/matching.py` has the rules. This gathers what they need from a copy, and `table.py` hands
the same facts to the runtime.
"""

import re
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import combinations, islice

from mirror import limits, urls
from mirror.links.html import rels
from mirror.model import Capture, Place, Use
from mirror.offline import search_boxes
from mirror.offline.scripts import key_of
from mirror.policy import matching
from mirror.policy.matching import Candidate, Purpose
from mirror.policy.rules import Rule
from mirror.store.snapshot import Snapshot
from mirror.urls import exchanges, naming

_MOST_COMPARED = 40  # Addresses of one path, in finding which parameters matter.
_CALLBACK = re.compile(r"callback|jsonp|^(cb|c|fn|func\w*)$", re.I)
_FUNCTION = re.compile(r"[A-Za-z_$][\w$.]{0,99}", re.A)
_OPENING = 400  # Bytes of such a script, among which the call is.


class Resolver:
    """Answers for one snapshot. What it needs is worked out when first asked for."""

    def __init__(self, copy: Snapshot) -> None:
        self._copy = copy
        self._domain = urls.domain(copy.origin)
        self._significant: dict[str, list[str]] = {}

    def resolve(self, url: str, purpose: Purpose) -> Place | None:
        """Where the answer is saved. None if the copy has none that is sure to be right."""
        copy = self._copy
        if (place := copy.place(url)).path:
            return place
        if copy.attempts.get(place.url):  # The site itself has said that it has nothing there.
            return None
        if purpose is Purpose.PAGE and (page := self._page_named_by(copy.key(url))):
            return copy.place(page)
        key = self.key(url)
        others = {self.key(each): each for each in self._by_stem.get(matching.stem(key), ())}
        found = matching.best(key, purpose, map(self.candidate, others.values()), time.time())
        if found:
            return copy.place(self.variants.get(others[found.key], others[found.key]))
        if purpose is Purpose.ASSET and (picture := self._pictures.get(matching.picture_of(key))):
            return copy.place(picture)
        return None

    def has_path_of(self, url: str) -> bool:
        """Whether anything is saved at a URL's path, with whatever query."""
        return matching.stem(self.key(url.partition("#")[0])) in self._by_stem

    def key(self, url: str) -> str:
        return key_of(url, self._domain)

    def candidate(self, url: str) -> Candidate:
        """What is known of an address that the copy can answer."""
        capture = self._copy.capture_at(self.variants.get(url, url))
        return self.describe(url, capture) if capture else Candidate(self.key(url))

    def describe(self, url: str, capture: Capture) -> Candidate:
        """As `candidate`, for a caller that has the answer at hand."""
        key = self.key(url)
        is_static = "last-modified" in capture.headers and matching.is_file(key)
        varied_by = [exchanges.HEADER + name for name in _names(capture.headers.get("vary", ""))]
        if (stem := matching.stem(key)) not in self._queried:
            return Candidate(key, is_static, significant=varied_by)
        given, varying = matching.parameters(key), sorted(self._varying.get(stem, ()))
        return Candidate(
            key,
            is_static=is_static,
            significant=[*self._significant_at(stem), *varied_by],
            varying=varying,
            callback=self._callback(capture, given, varying),
            clocks=[n for n in given if matching.holds_clock(n, given[n], capture.fetched_at)],
        )

    def searched_for(self, url: str, fields: Mapping[str, str]) -> str | None:
        """The words, if these fields come from a search box that needed the site's server."""
        boxes = self._search_boxes
        page = self._copy.place(url.partition("?")[0]).path
        if urls.domain(url) != self._domain or naming.relative("", page) in boxes.spared:
            return None
        return next((fields[name] for name in boxes.fields if name in fields), None)

    @cached_property
    def aliases(self) -> dict[str, str]:
        """More URLs for saved pages, which no crawl asked for. It reads the pages that name one."""
        named = ((url, self._page_named_by(url)) for url in self._unfollowed)
        return self.variants | {url: page for url, page in named if page}

    @cached_property
    def variants(self) -> dict[str, str]:
        """Each URL that was left out as a variant, with the saved page that it would show again."""
        copy, found = self._copy, {}
        for url, rule, _ in copy.skips.by_rules([Rule.VARIANT]):
            name = rule.partition("?")[2].removesuffix("=*")
            path, _, query = url.partition("?")
            kept = [part for part in query.split("&") if _name_of(part) != name]
            page = f"{path}?{'&'.join(kept)}" if kept else path
            if page != url and copy.place(page).path and not copy.place(url).path:
                found[url] = page
        return found

    @cached_property
    def _varying(self) -> dict[str, set[str]]:
        """By stem, what second visits have shown to differ from one visit to the next."""
        found = defaultdict[str, set[str]](set)
        for visit in self._copy.visits:
            for url, names in visit.varying.items():
                found[matching.stem(self.key(url))].update(names)
        return found

    def _callback(self, capture: Capture, given: Mapping[str, str], varying: list[str]) -> str:
        """Data may come as a script that calls a function, whose name the query gives (JSONP)."""
        for name, value in given.items():
            if (_CALLBACK.search(name) or name in varying) and _FUNCTION.fullmatch(value):
                body = self._copy.body(capture) if capture.size <= limits.PARSED_SIZE else None
                if f"{value}(".encode() in (body or b"")[:_OPENING]:
                    return name
        return ""

    @cached_property
    def _search_boxes(self) -> search_boxes.Verdict:
        return search_boxes.judge(self._copy)

    @cached_property
    def _answered(self) -> list[str]:
        copy = self._copy
        saved = (url for url in {**copy.paths, **copy.redirects} if copy.place(url).path)
        return [*saved, *self.variants]

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        return self._grouped(self._answered)

    @cached_property
    def _queried(self) -> dict[str, list[str]]:
        """By stem, the addresses that have a query."""
        return self._grouped(url for url in self._answered if "?" in url)

    def _grouped(self, addresses: Iterable[str]) -> dict[str, list[str]]:
        groups = defaultdict(list)
        for url in addresses:
            groups[matching.stem(self.key(url))].append(url)
        return groups

    def _significant_at(self, stem: str) -> list[str]:
        """The parameters in which two addresses differ that have different answers."""
        if stem not in self._significant:
            queried = sorted(self._queried[stem])
            bare = {url.partition("?")[0] for url in queried}
            self._significant[stem] = sorted(self._names_that_matter([*bare, *queried]))
        return self._significant[stem]

    def _names_that_matter(self, addresses: list[str]) -> set[str]:
        answers = []
        for url in islice(self._current(addresses), _MOST_COMPARED):
            if capture := self._copy.capture_at(self.variants.get(url, url)):
                answers.append((matching.parameters(url), capture.digest))
        names = set()
        for (first, digest), (second, other_digest) in combinations(answers, 2):
            if digest != other_digest:
                names.update(matching.differing(first, second))
        for url in addresses[_MOST_COMPARED:]:  # With so many, each is taken to matter.
            names.update(matching.parameters(url))
        return names

    def _current(self, addresses: list[str]) -> Iterable[str]:
        """An old version's answer differs for its age, and not for its address."""
        return (url for url in addresses if url not in self._gone)

    @cached_property
    def _gone(self) -> set[str]:
        return set(self._copy.facts.gone)

    @cached_property
    def _pictures(self) -> dict[str, str]:
        """The largest saved size of each picture."""
        copy = self._copy
        pictures = [url for url in self._answered if matching.is_picture(copy.place(url).path)]
        pictures.sort(key=lambda url: (matching.picture_size(self.key(url)), self.key(url)))
        return {matching.picture_of(self.key(url)): url for url in pictures}

    @cached_property
    def _unfollowed(self) -> dict[str, str]:
        """Each of the site's URLs that a <link> names and no crawl follows, with a page that does.

        It is the one with the shortest URL, since a post's pages of comments name it too.
        """
        copy, found = self._copy, dict[str, str]()
        pages = sorted(
            (url for url, _, _ in copy.captures.pages()), key=lambda url: (len(url), url)
        )
        for page in pages:
            for url, use in copy.captures.links(page).items():
                if use == Use.DROPPED and urls.domain(url) == self._domain:
                    found.setdefault(copy.key(url), page)
        return found

    def _page_named_by(self, url: str) -> str:
        """WordPress names `/?p=12` in a page's head as its short link, and other sites use that."""
        copy = self._copy
        capture = copy.captures.get(self._unfollowed.get(url, ""))
        if not capture or copy.place(url).path or b"shortlink" not in (copy.body(capture) or b""):
            return ""
        page = copy.page(capture)
        for link in page.all("link") if page else ():
            named = urls.resolve(capture.address, link.attr("href") or "")
            if named and "shortlink" in rels(link) and copy.key(named) == url:
                return capture.url
        return ""


def _names(listed: str) -> list[str]:
    return listed.split(", ") if listed else []


def _name_of(part: str) -> str:
    return part.partition("=")[0] if "=" in part else ""
