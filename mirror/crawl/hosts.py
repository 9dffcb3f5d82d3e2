"""Between a job and its request: each origin's robots.txt, retries, and hosts that go down."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from mirror import limits, urls
from mirror.assets.words import duration
from mirror.crawl.queue import Queue
from mirror.crawl.stats import Stats
from mirror.model import (
    Abandoned,
    Body,
    Failed,
    Fault,
    HostCheck,
    Inquiry,
    Job,
    Outcome,
    Redirected,
    Refused,
    RobotsJob,
    StartJob,
    Unchanged,
    Unread,
    Use,
)
from mirror.options import Options
from mirror.policy import retry, robots
from mirror.policy.robots import Robots
from mirror.policy.rules import Rule
from mirror.policy.scope import Scope
from mirror.urls import exchanges

_NEVER_THERE = (Fault.UNREACHABLE, Fault.TLS, Fault.PRIVATE)
_SUSPICIOUS = 6  # Failures in a row before we check whether the whole host is down.
_TRUSTED_WAITS = 3  # For one URL. After that, a Retry-After counts as a failure too.


@dataclass(slots=True)
class _Origin:
    """What is known of one scheme, host and port."""

    name: str
    rules: Robots | None = None
    robots_text: str | None = None  # Empty if it has no robots.txt, and None if that is not known.
    closed: Abandoned | Refused | None = None  # Why nothing more is asked of it.
    good_url: str = ""
    streak: int = 0
    patience: int = _SUSPICIOUS
    is_checking: bool = False


class Hosts:
    """Sends a job on once its origin's rules are known, and decides about trying again."""

    def __init__(
        self, options: Options, scope: Scope, q: Queue, stats: Stats, homes: Mapping[str, str]
    ) -> None:
        """`homes` has, by origin, the start page that an earlier run saved."""
        self._options = options
        self._scope = scope
        self._q = q
        self._stats = stats
        self._homes = homes
        self._origins: dict[str, _Origin] = {}

    def send(self, job: Job, first: bool = False) -> None:
        origin = self._get_or_add_origin(job.address)
        is_exempt = isinstance(job, StartJob | Inquiry)
        if isinstance(origin.closed, Abandoned) or (origin.closed and not is_exempt):
            self._q.answer(job, origin.closed)
        elif origin.rules is None or origin.is_checking:
            self._q.park(job)
        elif (
            is_exempt
            or not self._options.robots
            or origin.rules.allows(exchanges.url_of(job.address))
        ):
            # What a page loads goes before other pages, as its address may be signed and lapse.
            is_urgent = Use.is_asset(job.use) or Use.is_observed(job.use)
            self._q.send(job, first=first or is_urgent)
        else:
            self._q.answer(job, Refused(Rule.ROBOTS))

    def prefetch_robots(self, url: str) -> None:
        """Ask for an origin's robots.txt before any job needs it."""
        self._get_or_add_origin(url)

    def sitemaps(self, origin: str) -> list[str]:
        rules = self._get_or_add_origin(origin).rules
        return rules.sitemaps if rules else []

    def robots_text(self, origin: str) -> str | None:
        """An origin's robots.txt, or None if this run has had no answer about it."""
        return self._origins[origin].robots_text if origin in self._origins else None

    def retry(self, job: Job, failed: Failed) -> bool:
        """Queue another try if one is due. Returns whether one was."""
        origin = self._origin_of(job)
        if (failed.retry_after or 0) > limits.RETRY_AFTER:
            minutes = round((failed.retry_after or 0) / 60)
            reason = f"{failed.reason}, and asks us to wait {minutes} minutes"
            self._close(origin, replace(failed, reason=reason))
        first_contact = origin.rules is None or not (origin.good_url or self._options.robots)
        if failed.fault in _NEVER_THERE and first_contact:
            if self._is_home(job, origin):
                self._close(origin, failed)
            return False
        if isinstance(origin.closed, Abandoned):
            return False
        is_for_host = isinstance(job, RobotsJob | HostCheck)
        if failed.fault in retry.TRANSIENT and not is_for_host:
            self._suspect(job, failed, origin)
        if (delay := retry.delay(failed, job.attempt, self._options)) is None:
            return False
        if (failed.retry_after or 0) >= 5:
            self._stats.notice(f"{urls.authority(job.address)} asks us to wait, so we pause.")
        again = replace(job, attempt=job.attempt + (not failed.progressed))
        if origin.is_checking and not is_for_host:
            self._q.park(again)
        else:
            self._q.send(again, delay, first=True)
        return True

    def observe(self, job: Job, outcome: Outcome) -> None:
        """Note that a host has answered."""
        if origin := self._origins.get(urls.origin(job.address)):
            if isinstance(outcome, Body | Unchanged | Redirected | Unread):
                origin.streak, origin.good_url = 0, job.address
            elif isinstance(outcome, Failed) and outcome.fault not in retry.TRANSIENT:
                origin.streak = 0

    def finish_check(self, job: HostCheck, outcome: Outcome) -> None:
        origin = self._origin_of(job)
        origin.is_checking, origin.streak = False, 0
        origin.patience *= 2
        if isinstance(outcome, Failed) and outcome.fault in retry.TRANSIENT:
            self._close(origin, outcome)
        self._release(origin)

    def read_robots(self, job: RobotsJob, outcome: Outcome) -> None:
        origin, rules = self._origin_of(job), Robots()
        if isinstance(outcome, Redirected) and job.hops < robots.MOST_REDIRECTS:
            other = self._origins.get(outcome.target.removesuffix("/robots.txt"))
            if not (other and other.rules):
                again = replace(job, url=outcome.target, hops=job.hops + 1, attempt=1)
                self._q.send(again, first=True)
                return
            rules, origin.robots_text = other.rules, other.robots_text
        elif isinstance(outcome, Body):
            data = outcome.read()
            rules = Robots(data, job.url)
            origin.robots_text = data[: limits.ROBOTS_SIZE].decode("utf-8-sig", "replace")
            outcome.discard()
        elif isinstance(outcome, Failed) and outcome.fault is Fault.GONE:
            origin.robots_text = ""
        elif isinstance(outcome, Failed) and not origin.closed:
            if outcome.fault in _NEVER_THERE and not job.hops:
                origin.closed = Abandoned(outcome)
            elif outcome.fault in (*retry.TRANSIENT, *_NEVER_THERE) and self._options.robots:
                origin.closed = Refused(Rule.ROBOTS_DOWN)
                self._q.answer(Job(f"{origin.name}/robots.txt"), Abandoned(outcome))
        name = job.url.removesuffix("/robots.txt")
        if name == urls.origin(job.url) and name not in self._origins and not origin.closed:
            self._origins[name] = _Origin(name, robots_text=origin.robots_text)
            self._adopt(self._origins[name], rules)
        self._adopt(origin, rules)

    def _origin_of(self, job: Job) -> _Origin:
        return self._origins[job.origin if isinstance(job, RobotsJob) else urls.origin(job.address)]

    def _get_or_add_origin(self, url: str) -> _Origin:
        name, options = urls.origin(url), self._options
        if name not in self._origins:
            # Even with --no-robots, the file is where a site names its sitemaps.
            asks = options.robots or (options.reads_sitemaps and not self._origins)
            self._origins[name] = _Origin(name, None if asks else Robots())
            if asks:
                self._q.send(RobotsJob(f"{name}/robots.txt", use=Use.DATA, origin=name), first=True)
        return self._origins[name]

    def _is_home(self, job: Job, origin: _Origin) -> bool:
        """Whether all that a copy holds would now fail in turn."""
        is_elsewhere = isinstance(job, RobotsJob) and job.hops
        return origin.name in self._homes and not (is_elsewhere or origin.closed)

    def _suspect(self, job: Job, failed: Failed, origin: _Origin) -> None:
        origin.streak += failed.retry_after is None or job.attempt > _TRUSTED_WAITS
        known = origin.good_url or self._homes.get(origin.name)
        if origin.streak >= origin.patience and known and not origin.is_checking:
            origin.is_checking = True
            self._q.park_all(origin.name)
            self._q.send(HostCheck(known), first=True)

    def _close(self, origin: _Origin, failed: Failed) -> None:
        origin.closed = Abandoned(failed)
        if self._scope.is_own(origin.name) or origin.name in self._homes:
            reason = f"{urls.authority(origin.name)} has stopped answering ({failed.reason})."
            self._stats.stop(reason, failed.fault.exit_code)
        self._q.park_all(origin.name)
        self._release(origin)

    def _adopt(self, origin: _Origin, rules: Robots) -> None:
        origin.rules = rules
        if rules.delay and self._options.robots:
            self._q.slow(origin.name, rules.delay)
            self._stats.notice(
                f"robots.txt on {urls.domain(origin.name)} asks for {rules.delay:g} s between "
                f"requests, so each 100 files take {duration(rules.delay * 100)}. --no-robots "
                "ignores it."
            )
        self._release(origin)

    def _release(self, origin: _Origin) -> None:
        for job in self._q.unpark(origin.name):
            self.send(job)
