"""What a copy lacks that a reader would miss. `status.py` makes the verdict of it.

Something is a gap only if the copy has no file for it. A link that is dead on the live site is
none, and nor is what the user chose to leave out, a tracker, or a part of the sign-in page.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from mirror import limits, urls
from mirror.assets.words import amount, counted
from mirror.auth import signin
from mirror.model import Fault
from mirror.policy import rules, trackers, views
from mirror.policy.rules import Rule
from mirror.report import failures, needs_server
from mirror.results.status import Cause, Gap
from mirror.store.snapshot import Snapshot
from mirror.urls import archived, media

_EXAMPLES = 5
_HOSTS = 5  # Past this many, the rest are counted together.
_MOST_OF_SIGN_IN = 100  # With more gaps than this, the verdict is the same either way.


class Absent(NamedTuple):
    """One URL that a reader would miss. It has failed, or else a rule has cut it."""

    url: str
    referrer: str
    cause: Cause
    reason: str
    rule: str = ""

    @property
    def is_unarchived(self) -> bool:
        return self.reason == archived.NOT_ARCHIVED


def absent(copy: Snapshot) -> list[Absent]:
    missing, elsewhere, _, unarchived = failures.failures(copy)
    own = {urls.domain(url) for url in (copy.origin, *copy.starts)}
    found = []
    for attempt in missing:
        cause = Cause.LOGIN if attempt.fault is Fault.AUTH else Cause.FAILED
        found.append(Absent(attempt.url, attempt.referrer, cause, attempt.reason))
    for attempt in elsewhere:
        found.append(Absent(attempt.url, attempt.referrer, Cause.OTHER_HOST, attempt.reason))
    for attempt in unarchived:
        cause = Cause.FAILED if urls.domain(attempt.url) in own else Cause.OTHER_HOST
        found.append(Absent(attempt.url, attempt.referrer, cause, attempt.reason))
    for url, rule, referrer in copy.skips.by_rules(rules.CUTTING):
        cause = Cause.LIMIT
        if rule == Rule.ROBOTS_DOWN:
            if copy.attempts.get(url):  # The host's earlier answer stands.
                continue
            cause = Cause.FAILED if urls.domain(url) in own else Cause.OTHER_HOST
        if rule not in rules.OF_ROBOTS or not _is_for_visitors(url):
            found.append(Absent(url, referrer, cause, rules.explain(rule).reason, rule))
    found = [each for each in found if not (_is_answered(copy, each.url) or _is_unread(each))]
    return _apart_from_sign_in(copy, found)


def of(copy: Snapshot, lacking: Sequence[Absent]) -> Iterator[Gap]:
    """The most serious first."""
    if copy.unfinished:
        text = "A run stopped before it had followed every link."
        yield Gap(cause=Cause.UNFINISHED, count=0, text=text)
    by_cause = defaultdict(list)
    for each in lacking:
        if not each.is_unarchived:
            by_cause[each.cause].append(each)
    if locked := by_cause[Cause.LOGIN]:
        yield _gap(locked, f"The site asks for a login for {_things(locked)}.")
    if failed := by_cause[Cause.FAILED]:
        yield _gap(failed, f"{_things(failed)} could not be fetched from the site.")
    yield from _unarchived([each for each in lacking if each.is_unarchived])
    yield from _on_disk(copy)
    yield from _on_other_hosts(by_cause[Cause.OTHER_HOST])
    yield from _cut(by_cause[Cause.LIMIT])
    yield from _in_browser(copy)
    yield from _on_server(copy)


def _is_answered(copy: Snapshot, url: str) -> bool:
    return bool(copy.place(url).path) or url in copy.redirects


def _is_for_visitors(url: str) -> bool:
    return signin.is_sign_in_url(url) or views.needs_server(url)


def _is_unread(each: Absent) -> bool:
    """A robots.txt that failed counts by what it kept out."""
    is_robots = urls.target(each.url) == "/robots.txt" and not each.referrer
    return is_robots or (each.cause is Cause.OTHER_HOST and trackers.is_tracker(each.url))


def _apart_from_sign_in(copy: Snapshot, found: list[Absent]) -> list[Absent]:
    """Leave out what only pages for signing in refer to."""

    @cache
    def is_sign_in_page(url: str) -> bool:
        if signin.is_sign_in_url(url):
            return True
        capture = copy.captures.get(copy.key(url))
        # Most pages have no such field, and need not be parsed.
        if not (capture and capture.is_page and b"password" in (copy.body(capture) or b"")):
            return False
        page = copy.page(capture)
        return bool(page and signin.is_gate(page))

    if len(found) > _MOST_OF_SIGN_IN:
        return found
    doubted = {each.url for each in found if each.referrer and is_sign_in_page(each.referrer)}
    if not doubted:
        return found
    for page, links in copy.captures.linking_to(doubted):
        if not is_sign_in_page(page):
            doubted.difference_update(links)
    return [each for each in found if each.url not in doubted]


def _unarchived(lacking: Sequence[Absent]) -> Iterator[Gap]:
    for cause, whose in (Cause.FAILED, "of the site"), (Cause.OTHER_HOST, "from other hosts"):
        if group := [each for each in lacking if each.cause is cause]:
            yield _gap(group, f"The archive lacks {_things(group)} {whose}.")


def _on_other_hosts(lacking: Sequence[Absent]) -> Iterator[Gap]:
    by_host = _grouped((urls.authority(each.url), each) for each in lacking)
    for host, group in by_host[:_HOSTS]:
        yield _gap(group, f"{_things(group)} from {host} could not be fetched.")
    if rest := [each for _, group in by_host[_HOSTS:] for each in group]:
        hosts = counted(len(by_host) - _HOSTS, "more host")
        yield _gap(rest, f"{_things(rest)} from {hosts} could not be fetched.")


def _cut(lacking: Sequence[Absent]) -> Iterator[Gap]:
    for rule, group in _grouped((rules.name_of(each.rule), each) for each in lacking):
        left_out = rules.explain(rule)
        verb = "is" if len(group) == 1 else "are"
        text = f"At least {_things(group)} {verb} left out: {left_out.reason}."
        if rule == Rule.TRAP:
            text += " That may be an endless calendar, or a real record."
        yield _gap(group, text, left_out.flag)


def _on_disk(copy: Snapshot) -> Iterator[Gap]:
    if not copy.unfinished and (unwritten := copy.captures.unwritten()):
        text = f"{counted(len(unwritten), 'file')} could not be converted or written."
        yield Gap(cause=Cause.DISK, count=len(unwritten), text=text, examples=_first(unwritten))
    if large := copy.captures.unparsed_pages():
        text = (
            f"{counted(len(large), 'page is', 'pages are')} over {amount(limits.PARSED_SIZE)}, "
            "which is too large to read for links. What only such a page leads to is missing."
        )
        yield Gap(cause=Cause.LIMIT, count=len(large), text=text, examples=_first(large))


def _in_browser(copy: Snapshot) -> Iterator[Gap]:
    trial = copy.facts.trial
    if trial.failing:
        text = f"A browser that tried the copy offline met {counted(trial.failing, 'fault')}."
        yield Gap(
            cause=Cause.OFFLINE, count=trial.failing, text=text, examples=_first(trial.faults)
        )


def _on_server(copy: Snapshot) -> Iterator[Gap]:
    for reason, needs in needs_server.by_reason(copy).items():
        more = f" The same goes for {len(needs) - 1} more." if needs[1:] else ""
        text = f"{needs[0].subject} {reason}.{more}"
        examples = _first(need.subject for need in needs)
        yield Gap(cause=Cause.SERVER, count=len(needs), text=text, examples=examples)


def _grouped(pairs: Iterable[tuple[str, Absent]]) -> list[tuple[str, list[Absent]]]:
    """The largest group first."""
    groups = defaultdict(list)
    for name, each in pairs:
        groups[name].append(each)
    return sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))


def _gap(group: Sequence[Absent], text: str, flag: str = "") -> Gap:
    examples = _first(each.url for each in group)
    return Gap(cause=group[0].cause, count=len(group), text=text, examples=examples, flag=flag)


def _first(examples: Iterable[str]) -> tuple[str, ...]:
    return tuple(islice(examples, _EXAMPLES))


def _things(group: Sequence[Absent]) -> str:
    """Such as "3 pictures and 1 file"."""
    nouns = Counter(_noun(each) for each in group)
    *others, last = [counted(count, noun) for noun, count in nouns.most_common()]
    return f"{', '.join(others)} and {last}" if others else last


def _noun(each: Absent) -> str:
    """An address with no ending is most likely a page on the site, and a file on another host."""
    expected = media.expected(each.url)
    if expected.startswith("image/"):
        return "picture"
    return "page" if expected == media.HTML and each.cause is not Cause.OTHER_HOST else "file"
