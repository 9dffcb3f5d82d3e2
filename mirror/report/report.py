"""`_mirror/report.html`: whether the copy is whole, in words for anyone.

Every run waits for it, and it must open at once, so each list has a bound.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from mirror import assets, urls
from mirror.assets import Html, tag
from mirror.model import Attempt, Fault
from mirror.policy import rules
from mirror.policy.rules import Rule
from mirror.report import failures, sizes
from mirror.report.failures import Referrers
from mirror.report.parts import Names, href, listing, visible
from mirror.report.sizes import TYPES, Bar
from mirror.store.facts import Round
from mirror.store.snapshot import Snapshot
from mirror.words import amount, counted

LISTED = 500
EXAMPLES = 20
_LARGEST = 10
_COLOURS = {name: f"type{number}" for number, name in enumerate(TYPES)}
# These leave out no part of the site that a reader would miss.
_HARMLESS = (Rule.DOMAIN, Rule.VIEW, Rule.ACTION, Rule.TRAP, Rule.LENGTH)
# These cut the copy short, though nobody chose the parts.
_CUTTING = (Rule.MAX_PAGES, Rule.ROBOTS, Rule.ROBOTS_DOWN, Rule.NOFOLLOW)
_RULES: dict[str, str] = {Rule.DOMAIN: "on other sites"}
_FAULTS: dict[Fault | None, str] = {
    Fault.GONE: "Not on the server",
    Fault.REFUSED: "The server would not give it",
    Fault.AUTH: "It needs a login",
    Fault.BUSY: "The server was too busy",
    Fault.SERVER: "The server had an error",
    Fault.UNREACHABLE: "The server could not be reached",
    Fault.TLS: "No secure connection could be made",
    Fault.TIMEOUT: "The server was too slow",
    Fault.BROKEN: "The download broke off",
    Fault.LIMIT: "It went past a safety limit",
    Fault.PRIVATE: "It is on a private network",
}
_FAILURE_GROUPS = (
    ("Could not be fetched", "Run the same command again to retry these."),
    ("Could not be fetched from other sites", "Pages that use these may look incomplete."),
    ("Already broken on the site", "These lead nowhere on the live site either."),
)
_MONTHS = "January February March April May June July August September October November December"


def render(copy: Snapshot, has_search: bool) -> bytes:
    return _Report(copy).page(has_search).encoded()


class _Report:
    def __init__(self, copy: Snapshot) -> None:
        self._copy = copy
        self._names = Names(copy)
        self._last_run = copy.facts.last_run
        self._failures = failures.failures(copy)
        self._skips: Counter[str] = Counter()
        for rule, count, _ in copy.skips.counts():
            self._skips[rule.partition(" ")[0]] += count

    def page(self, has_search: bool) -> Html:
        copy = self._copy
        folders = sizes.folders(self._copy.captures.folders())
        types = sizes.by_type(folders)
        site = urls.authority(copy.origin)
        starts = copy.facts.latest_starts
        title = self._names.title(copy.place(starts[0]).url) if starts else ""
        links = [tag("a.button", "Search", href="search.html")] * has_search
        if copy.home:
            links.append(tag("a.button.main", "Open the copy", href=href(copy.home)))
        return assets.fill(
            "report.html",
            site=site,
            style=assets.style("report.css"),
            heading=title or site,
            when=_when(self._last_run.at),
            links=Html.of(*links),
            verdict=self._verdict(),
            totals=self._totals(types),
            sections=_chart(sizes.by_section(folders), keyed=False),
            types=_chart(types, keyed=True),
            largest=Html.of(*(self._file(*row) for row in self._copy.captures.largest(_LARGEST))),
            failures=Html.of(*self._failure_groups()) or _quiet("Nothing failed."),
            left_out=self._left_out(),
            changes=Html.of(*self._changes()),
        )

    def _verdict(self) -> Html:
        mood, heading, words = self._judge()
        if dead := len(self._failures.dead):
            words += f" {counted(dead, 'link is', 'links are')} broken on the site itself."
        sign = tag("span.sign", "✓" if mood == "good" else "!", **{"aria-hidden": "true"})
        words_in_full = tag("div", tag("h2", heading), tag("p", words))
        return tag(f"div.verdict.{mood}", sign, words_in_full, id="verdict")

    def _judge(self) -> tuple[str, str, str]:
        """A mood, a heading and the reason for it."""
        missing, elsewhere, _ = self._failures
        again = "Run the same command again to"
        if self._copy.facts.state is Round.OPEN:
            why = self._last_run.stopped or "The last run did not reach the end."
            return "bad", "This copy is not finished", f"{why} {again} carry on."
        if lost := self._unsaved(missing):
            words = f"{counted(lost, 'file')} could not be fetched. {again} retry."
            return "bad", "This copy is not complete", words
        if cut := [rule for rule in _CUTTING if self._skips[rule]]:
            count = counted(sum(self._skips[rule] for rule in cut), "link")
            why = "; ".join(rules.explain(rule).reason for rule in cut)
            return "warn", "This copy is smaller than the site", f"It leaves out {count}: {why}."
        if lost := self._unsaved(elsewhere):
            words = f"{counted(lost, 'file')} from other sites could not be fetched."
            return "warn", "This copy is nearly complete", f"{words} {again} retry."
        if stale := len(missing) + len(elsewhere):
            words = f"{counted(stale, 'file')} could not be checked for changes. {again} retry."
            return "warn", "This copy is complete, but may be out of date", words
        if self._skips.keys() - _HARMLESS:
            words = "Every page and file that the settings allow is saved."
            return "good", "This copy is complete, within its settings", words
        return "good", "This copy is complete", "Every page and file that was found is saved."

    def _unsaved(self, failed: Sequence[Attempt]) -> int:
        return sum(not self._copy.paths.get(attempt.url) for attempt in failed)

    def _totals(self, types: Sequence[Bar]) -> Html:
        pages = sum(bar.files for bar in types if bar.label == sizes.PAGES)
        files, failed = sum(bar.files for bar in types), sum(map(len, self._failures))
        size, skipped = sum(bar.sizes.total() for bar in types), self._skips.total()
        totals = (
            (f"{pages:,}", "page" if pages == 1 else "pages", "#size"),
            (
                amount(size),
                f"in {counted(files, 'file')}",
                "#size",
            ),
            (f"{failed:,}", "failed", "#failures"),
            (f"{skipped:,}", "link left out" if skipped == 1 else "links left out", "#left-out"),
        )
        return Html.of(*(tag("a", tag("b", n), " ", noun, href=to) for n, noun, to in totals))

    def _file(self, path: str, size: int) -> Html:
        link = tag("a", tag("bdi", visible(path)), href=href(path))
        return tag("li.split", link, tag("span.figure", amount(size)))

    def _failure_groups(self) -> Iterator[Html]:
        shown = [attempt for group in self._failures for attempt in group[:LISTED]]
        referrers = failures.referrers(self._copy, shown)
        for group, (heading, advice) in zip(self._failures, _FAILURE_GROUPS, strict=True):
            if group:
                ranked = sorted(group[:LISTED], key=lambda each: -referrers[each.url].count)
                items = [self._failure(each, referrers[each.url]) for each in ranked]
                yield _group(heading, len(group), advice, listing(items, len(group)))

    def _failure(self, attempt: Attempt, referrers: Referrers) -> Html:
        names = self._names
        why = f"{_FAULTS.get(attempt.fault, 'It failed')} ({visible(attempt.reason)})."
        parts: list[object] = [why]
        if path := self._copy.paths.get(attempt.url):
            parts += " ", tag("a", "The earlier copy", href=href(path)), " is kept."
        # With no saved page to blame, it was a sitemap or a page that -A or -R dropped.
        sources = referrers.first or [attempt.referrer] * bool(attempt.referrer)
        links: list[object] = []
        for url in sources:
            links += ", " if links else "Linked from ", names.link(url)
        if more := referrers.count - len(referrers.first):
            links.append(f" and {more:,} more")
        address = tag("bdi.address", names.address(attempt.url))
        return Html.of(address, _quiet(*parts), _quiet(*links) if links else "")

    def _left_out(self) -> Html:
        examples = defaultdict(list)
        for rule, url in self._copy.skips.examples(EXAMPLES):
            examples[rule.partition(" ")[0]].append(url)
        groups = (self._rule(rule, n, examples[rule]) for rule, n in self._skips.most_common())
        return Html.of(*groups) or _quiet("No rule left anything out.")

    def _rule(self, rule: str, count: int, examples: Sequence[str]) -> Html:
        """The addresses are not links, since opening one may sign out or delete something."""
        left_out = rules.explain(rule)
        reason = _RULES.get(rule, left_out.reason)
        remedy = tag("span.remedy", "To include, use ", tag("code", left_out.flag))
        summary = tag(
            "summary",
            tag(
                "span.reason", reason[:1].upper(), reason[1:], " ", tag("span.count", f"{count:,}")
            ),
            remedy if left_out.flag else "",
        )
        items = [tag("bdi", self._names.address(url)) for url in examples[:EXAMPLES]]
        return tag("details.rule", summary, listing(items, count, at_first=EXAMPLES))

    def _changes(self) -> Iterator[Html]:
        copy = self._copy
        if (round := copy.facts.round) < 2:
            yield _quiet("This is the first copy. After an update, what changed is listed here.")
            return
        gone, pruned = copy.facts.gone, self._last_run.pruned
        kept = Html.of("The copy keeps these. To remove them, use ", tag("code", "--prune"), ".")
        groups = (
            ("New", "", *self._copy.captures.added(round, LISTED)),
            ("Changed", "", *self._copy.captures.changed(round, LISTED)),
            ("Gone from the site", kept, len(gone), gone),
        )
        for heading, advice, count, listed in groups:
            if count:
                items = [self._names.titled(url) for url in listed[:LISTED]]
                yield _group(heading, count, advice, listing(items, count))
        if pruned:
            yield _group("Gone from the site", pruned, "These were removed from the copy.", "")
        elif not any(count for _, _, count, _ in groups):
            so_far = " so far" * (copy.facts.state is Round.OPEN)
            yield _quiet(f"The last run found no changes{so_far}.")


def _quiet(*parts: object) -> Html:
    return tag("p.quiet", *parts)


def _group(heading: str, count: int, advice: str, items: str) -> Html:
    title = tag("h3", heading, " ", tag("span.count", f"{count:,}"))
    return tag("div.group", title, _quiet(advice) if advice else "", items)


def _when(seconds: float | None) -> str:
    if seconds is None:
        return ""
    at = time.localtime(seconds)
    day = f"{at.tm_mday} {_MONTHS.split()[at.tm_mon - 1]} {at.tm_year}"
    return f" · last run {day}, {time.strftime('%H:%M %Z', at)}"


def _chart(bars: Sequence[Bar], keyed: bool) -> Html:
    longest = max((bar.sizes.total() for bar in bars), default=0) or 1
    rows = []
    for label, files, by_type in bars:
        parts = (
            tag(
                f"i.{colour}",
                style=f"width:{by_type[name] / longest:.2%}",
                title=f"{name}: {amount(by_type[name])}",
            )
            for name, colour in _COLOURS.items()
            if by_type[name]
        )
        key = tag(f"i.key.{_COLOURS[label]}") if keyed else ""
        name = tag(
            "span", key, tag("bdi", visible(label)), " ", tag("small", counted(files, "file"))
        )
        line = tag("div.split", name, tag("span.figure", amount(by_type.total())))
        rows.append(tag("li", line, tag("div.bar", *parts)))
    return tag("ul.chart", *rows)
