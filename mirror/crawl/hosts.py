"""Between admission and the pool: each origin's robots.txt, retries, and hosts that go down."""

from collections import deque
from dataclasses import dataclass, field, replace

from mirror import limits, urls
from mirror.crawl.pool import Pool
from mirror.crawl.stats import Tally
from mirror.crawl.worker import Result
from mirror.model import Body, Failed, Fault, Job, Outcome, Redirected, Use
from mirror.options import Options
from mirror.policy import retry, robots
from mirror.policy.robots import Robots
from mirror.policy.rules import Rule

_NEVER_THERE = (Fault.UNREACHABLE, Fault.TLS, Fault.PRIVATE)
_SUSPICIOUS = 6  # Failures in a row before we check whether the whole host is down.
_TRUSTED_WAITS = 3  # For one URL. After that, a Retry-After counts as a failure too.


@dataclass(slots=True)
class Origin:
    rules: Robots | None = None
    closed: Failed | Rule | None = None  # Why nothing more is asked of it.
    waiting: list[Job] = field(default_factory=list)
    good_url: str = ""
    streak: int = 0
    patience: int = _SUSPICIOUS
    probing: bool = False


class Hosts:
    def __init__(self, options: Options, pool: Pool[Result, Result], tally: Tally) -> None:
        self.turned_away: deque[tuple[Job, Failed | Rule]] = deque()
        self.down: deque[tuple[str, Failed]] = deque()
        self.origins: dict[str, Origin] = {}
        self.homes: dict[str, str] = {}  # By origin, the start page that an earlier run saved.
        self._options = options
        self.pool = pool
        self._tally = tally

    def submit(self, job: Job, first: bool = False) -> None:
        origin = self.meet(job.address)
        if isinstance(origin.closed, Failed) or (origin.closed and not job.start):
            self.turned_away.append((job, origin.closed))
        elif origin.rules is None or origin.probing:
            origin.waiting.append(job)
        elif job.start or not self._options.robots or origin.rules.allows(job.address):
            self.pool.submit(job, first=first)
        else:
            self.turned_away.append((job, Rule.ROBOTS))

    def meet(self, url: str) -> Origin:
        name = urls.origin(url)
        if name not in self.origins:
            options = self._options
            # Even with --no-robots, the file is where a site names its sitemaps.
            asks = options.robots or (
                not self.origins and (options.sitemaps or options.trust_sitemap)
            )
            self.origins[name] = Origin(None if asks else Robots())
            if asks:
                self.pool.submit(
                    Job(f"{name}/robots.txt", use=Use.DATA, robots_of=name), first=True
                )
        return self.origins[name]

    def absorbs(self, job: Job, outcome: Outcome | None) -> bool:
        """Deal with a result that is not final, or not the site's. Returns whether it was one."""
        origin = self.origins[job.robots_of or urls.origin(job.address)]
        if isinstance(outcome, Failed) and self._will_retry(job, outcome, origin):
            return True
        if job.robots_of:
            self._robots_arrived(job, outcome, origin)
        elif job.probe:
            self._probed(job, outcome, origin)
        elif not isinstance(outcome, Failed) or outcome.fault not in retry.TRANSIENT:
            origin.streak = 0
            origin.good_url = origin.good_url if isinstance(outcome, Failed) else job.address
        return bool(job.robots_of or job.probe)

    def _will_retry(self, job: Job, failed: Failed, origin: Origin) -> bool:
        if (failed.retry_after or 0) > limits.RETRY_AFTER:
            minutes = round((failed.retry_after or 0) / 60)
            reason = f"{failed.reason}, and asks us to wait {minutes} minutes"
            self._close(job, origin, replace(failed, reason=reason))
        first_contact = origin.rules is None or not (origin.good_url or self._options.robots)
        if failed.fault in _NEVER_THERE and first_contact:
            if self._is_home(job, origin):
                self._close(job, origin, failed)
            return False
        if isinstance(origin.closed, Failed):
            return False
        if failed.fault in retry.TRANSIENT and not (job.probe or job.robots_of):
            self._suspect(job, failed, origin)
        if (delay := retry.delay(failed, job.attempt, self._options)) is None:
            return False
        if (failed.retry_after or 0) >= 5:
            self._tally.notice(f"{urls.authority(job.address)} asks us to wait, so we pause.")
        again = replace(job, attempt=job.attempt + (not failed.progressed))
        if origin.probing and not (job.probe or job.robots_of):
            origin.waiting.append(again)
        else:
            self.pool.submit(again, delay, first=True)
        return True

    def _is_home(self, job: Job, origin: Origin) -> bool:
        """Whether all that a copy holds would now fail in turn."""
        is_elsewhere = job.robots_of and job.hops
        return urls.origin(job.address) in self.homes and not (is_elsewhere or origin.closed)

    def _suspect(self, job: Job, failed: Failed, origin: Origin) -> None:
        origin.streak += failed.retry_after is None or job.attempt > _TRUSTED_WAITS
        known = origin.good_url or self.homes.get(urls.origin(job.address))
        if origin.streak >= origin.patience and known and not origin.probing:
            origin.probing = True
            origin.waiting += self.pool.withdraw(job.address)
            self.pool.submit(Job(known, probe=True), first=True)

    def _probed(self, job: Job, outcome: Outcome | None, origin: Origin) -> None:
        origin.probing, origin.streak = False, 0
        origin.patience *= 2
        if isinstance(outcome, Failed) and outcome.fault in retry.TRANSIENT:
            self._close(job, origin, outcome)
        self._release(origin)

    def _close(self, job: Job, origin: Origin, failed: Failed) -> None:
        origin.closed = failed
        self.down.append((job.address, failed))
        origin.waiting += self.pool.withdraw(job.address)
        self._release(origin)

    def _robots_arrived(self, job: Job, outcome: Outcome | None, origin: Origin) -> None:
        rules = Robots()
        if isinstance(outcome, Redirected) and job.hops < robots.MOST_REDIRECTS:
            other = self.origins.get(outcome.target.removesuffix("/robots.txt"))
            if not (other and other.rules):
                again = replace(job, url=outcome.target, hops=job.hops + 1, attempt=1)
                self.pool.submit(again, first=True)
                return
            rules = other.rules
        elif isinstance(outcome, Body):
            rules = Robots(outcome.read(), job.url)
            outcome.discard()
        elif isinstance(outcome, Failed) and not origin.closed:
            if outcome.fault in _NEVER_THERE and not job.hops:
                origin.closed = outcome
            elif outcome.fault in (*retry.TRANSIENT, *_NEVER_THERE) and self._options.robots:
                origin.closed = Rule.ROBOTS_DOWN
                self.turned_away.append((Job(f"{job.robots_of}/robots.txt"), outcome))
        name = job.url.removesuffix("/robots.txt")
        if name == urls.origin(job.url) and name not in self.origins and not origin.closed:
            self._adopt(name, self.origins.setdefault(name, Origin()), rules)
        self._adopt(job.robots_of, origin, rules)

    def _adopt(self, name: str, origin: Origin, rules: Robots) -> None:
        origin.rules = rules
        if rules.delay and self._options.robots:
            self.pool.slow(name, rules.delay)
            self._tally.notice(
                f"robots.txt on {urls.domain(name)} asks for {rules.delay:g} s between requests, "
                f"so each 100 files take {_duration(rules.delay * 100)}. --no-robots ignores it."
            )
        self._release(origin)

    def _release(self, origin: Origin) -> None:
        waiting, origin.waiting = origin.waiting, []
        for job in waiting:
            self.submit(job)


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.0f} hours"
