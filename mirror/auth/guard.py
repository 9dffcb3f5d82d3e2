"""The login guard: a sign-in form is never saved over a page, or in place of one.

One answer cannot tell a lapsed login from a page that this user may not see. So a suspect answer
is held, and a control, a page that was fine before, is asked for again. If the control has turned
too, the login has lapsed. If it still offers to sign out, the login holds. Otherwise we cannot
tell, and what looks like a request to sign in fails rather than being saved.
"""

from collections import Counter, deque
from collections.abc import Callable
from dataclasses import replace

from mirror import urls
from mirror.auth.evidence import Evidence, Sign
from mirror.crawl.hosts import Hosts
from mirror.crawl.result import Result
from mirror.crawl.stats import Stats
from mirror.errors import Exit, MirrorError
from mirror.model import Body, Failed, Fault, Job, LoginCheck, Unchanged, Use

_FRUITLESS_LOGINS = 4
_FRUITLESS_HUNCHES = 2
_STRIKES = 3
_REFUSALS_IN_A_ROW = 10

_Suspect = tuple[Result, Sign]


class Guard:
    """Holds back an answer that may be a sign-in form, until a check shows whether it is."""

    def __init__(
        self, evidence: Evidence, hosts: Hosts, stats: Stats, sign_in: Callable[[], None] | None
    ) -> None:
        self._evidence = evidence
        self._hosts = hosts
        self._stats = stats
        self._sign_in = sign_in
        self._advice = ""
        self._cleared: list[Result] = []
        self._on_trial: list[_Suspect] = []  # Arrived before the control was asked for.
        self._waiting: list[_Suspect] = []  # Arrived since, so its answer says nothing of them.
        self._logins = 0
        self._fruitless = 0
        self._refusals = 0
        self._asked_after: dict[str, int] = {}  # The login after which a URL was asked again.
        self._strikes: Counter[str] = Counter()  # Logins made for a URL's sake.
        self._singly: deque[Job] = deque()  # One of these may be what ends the login.

    def advise(self, advice: str) -> None:
        """Set what to tell the user when we cannot sign in again."""
        self._advice = advice

    def review(self, result: Result) -> list[Result]:
        """The results that may now be recorded."""
        job = result.job
        if isinstance(job, LoginCheck):
            self._hear(result)
        elif (sign := self._evidence.sign(result)) is Sign.NONE:
            self._passed(result)
            self._cleared.append(result)
        elif self._stats.stopped:
            result.discard()
        elif self._asked_after.get(job.url, 0) != self._logins:
            result.discard()  # It may have set out before the latest login.
            self._ask_again(job)
        else:
            self._waiting.append((result, sign))
            self._open_trial()
        cleared, self._cleared = self._cleared, []
        return cleared

    def _passed(self, result: Result) -> None:
        if isinstance(result.outcome, Body | Unchanged):
            self._refusals = 0
            if self._evidence.note(result) or result.job.url in self._strikes:
                self._fruitless = 0
        self._settled(result.job)

    def _open_trial(self) -> None:
        if self._on_trial or not self._waiting or self._stats.stopped:
            return
        self._on_trial, self._waiting = self._waiting, []
        if control := self._evidence.control:
            job = LoginCheck(control.url, via=control.address)
            self._hosts.send(job, first=True)
        else:
            self._decide(None)

    def _hear(self, result: Result) -> None:
        holds = self._evidence.login_holds(result)
        result.discard()
        if not self._stats.stopped:
            self._decide(holds)

    def _decide(self, holds: bool | None) -> None:
        suspects, self._on_trial = self._on_trial, []
        if holds is False or (holds is None and self._is_worth_a_login(suspects)):
            suspects, self._waiting = suspects + self._waiting, []
            self._renew(suspects)
            return
        if holds:
            self._fruitless = 0
        for result, sign in suspects:
            self._sentence(result, sign, bool(holds))
            self._settled(result.job)
        if self._refusals >= _REFUSALS_IN_A_ROW:
            self._stop(self._advice)
        self._open_trial()

    def _is_worth_a_login(self, suspects: list[_Suspect]) -> bool:
        untried = (sign for result, sign in suspects if result.job.url not in self._strikes)
        may_try = self._sign_in is not None and self._fruitless < _FRUITLESS_HUNCHES
        return may_try and any(sign is not Sign.HINT for sign in untried)

    def _sentence(self, result: Result, sign: Sign, holds: bool) -> None:
        if sign in (Sign.HINT, Sign.DENIED) or (holds and sign is Sign.CHANGED):
            self._cleared.append(result)
            return
        result.discard()
        if holds:
            failed = Failed(Fault.REFUSED, "it asks for a login other than this one")
        else:
            failed = Failed(Fault.AUTH, "the site asks for a login, or has not accepted this one")
            self._refusals += Use.is_certain(result.job.use)
        self._cleared.append(Result(result.job, failed))

    def _renew(self, suspects: list[_Suspect]) -> None:
        for result, _ in suspects:
            result.discard()
        if self._sign_in is None or self._fruitless >= _FRUITLESS_LOGINS:
            self._stop("Signing in again does not help." if self._sign_in else self._advice)
            return
        try:
            self._sign_in()
        except MirrorError as error:
            self._stop(f"Signing in again failed: {error}")
            return
        self._logins += 1
        self._fruitless += 1
        self._stats.notice("The site asked for the login again, so we signed in again.")
        self._retry([result.job for result, _ in suspects])

    def _retry(self, jobs: list[Job]) -> None:
        """A URL that keeps coming back is asked for apart from the others, to find the culprit."""
        current = self._singly[0].url if self._singly else ""
        for job in jobs:
            strikes = self._strikes[job.url]
            self._strikes[job.url] += 1
            if job.url == current and strikes >= _STRIKES:
                reason = "asking for it seems to end the login (--reject-regex leaves it out)"
                self._cleared.append(Result(job, Failed(Fault.AUTH, reason)))
                self._settled(job)
            elif job.url == current or not strikes:
                self._ask_again(job)
            else:
                self._singly.append(job)
                if len(self._singly) == 1:
                    self._ask_again(job)

    def _settled(self, job: Job) -> None:
        if self._singly and self._singly[0].url == job.url:
            self._singly.popleft()
            if self._singly and not self._stats.stopped:
                self._ask_again(self._singly[0])

    def _ask_again(self, job: Job) -> None:
        self._asked_after[job.url] = self._logins
        self._hosts.send(replace(job, attempt=1), first=True)

    def _stop(self, advice: str) -> None:
        host = urls.authority(self._evidence.origin)
        self._stats.stop(f"{host} asks for a login. No page was replaced. {advice}", Exit.AUTH)
