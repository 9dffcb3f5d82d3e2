"""How each answer bears on whether we are still signed in, given what the copy holds."""

from enum import Enum, IntEnum, auto
from typing import NamedTuple

from mirror import urls
from mirror.auth import signin
from mirror.crawl.result import Result
from mirror.links.html import Page
from mirror.model import Body, Capture, Failed, Redirected, Use
from mirror.policy.scope import Scope
from mirror.store.snapshot import Snapshot
from mirror.urls import media


class Sign(Enum):
    """What one answer suggests about the login."""

    NONE = auto()
    HINT = auto()  # As a visitor who is signed out might see it, but fit to be saved.
    DENIED = auto()  # 401 or 403.
    CHANGED = auto()  # The saved page had no sign-in form, or offered to sign out.
    GATE = auto()  # The sign-in form itself, or a redirect to it.


class Worth(IntEnum):
    """How much a page could show by being asked for again."""

    BOXED = auto()  # It has a sign-in form anyway.
    PLAIN = auto()
    SIGNED_IN = auto()  # It offers to sign out.


class Control(NamedTuple):
    """A page that was fine before, to ask for again when the login is in doubt."""

    url: str
    address: str
    worth: Worth
    is_fresh: bool  # Seen in this run.


class Evidence:
    """Reads each answer against the saved one, and remembers the site's sign-in pages."""

    def __init__(self, copy: Snapshot, scope: Scope, login: str, trusts_copy: bool) -> None:
        self.control: Control | None = None
        self._copy = copy
        self._scope = scope
        self._login = login.partition("?")[0]
        self._trusts_copy = trusts_copy
        self._trusted: set[str] = set()  # Controls of this run.
        if home := self._saved(copy.place(copy.starts[-1]).url):
            worth = self._saved_worth(home)
            self.control = Control(home.url, home.address, worth, is_fresh=False)

    @property
    def origin(self) -> str:
        return self._copy.origin

    def sign(self, result: Result) -> Sign:
        job, outcome = result.job, result.outcome
        if not self._scope.is_own(job.url):
            return Sign.NONE
        if isinstance(outcome, Redirected):
            return self._redirect_sign(job.address, outcome.target)
        if isinstance(outcome, Failed) and outcome.status in (401, 403) and Use.is_certain(job.use):
            is_locked_out = not self._scope.is_signed_in and self._saved(job.url)
            return Sign.GATE if is_locked_out else Sign.DENIED
        page = _page(result)
        return self._page_sign(result, page) if page else Sign.NONE

    def note(self, result: Result) -> bool:
        """Take a good page as the control if none is better. Returns whether it proves a login."""
        job, page = result.job, _page(result)
        if not page or not Use.is_link(job.use) or not self._scope.is_own(job.url):
            return False
        worth = _worth(page, signin.offers_sign_out(result.links))
        if not signin.is_sign_in_url(job.url) and (not self.control or worth >= self.control.worth):
            self.control = Control(job.url, job.address, worth, is_fresh=True)
            if not self._trusts_copy:
                self._trusted.add(job.url)
        return worth is Worth.SIGNED_IN

    def login_holds(self, result: Result) -> bool | None:
        """What the control's second answer shows; None when it shows nothing."""
        if self.sign(result) not in (Sign.NONE, Sign.HINT):
            return False
        if isinstance(result.outcome, Redirected) and self.control and self.control.is_fresh:
            return False
        return signin.offers_sign_out(result.links) or None

    def _redirect_sign(self, source: str, target: str) -> Sign:
        if signin.leads_to_sign_in(source, target):
            return Sign.GATE
        if self._copy.key(source) == self._copy.key(target):
            return Sign.NONE
        is_front_door = target.partition("?")[0] == self._login or urls.path(target) == "/"
        is_away = not self._scope.is_own(target) and media.expected(source) == media.HTML
        return Sign.HINT if self.control and (is_front_door or is_away) else Sign.NONE

    def _page_sign(self, result: Result, page: Page) -> Sign:
        url = result.job.url
        worth = _worth(page, signin.offers_sign_out(result.links))
        old = self._saved(url)
        if old and isinstance(result.outcome, Body) and old.digest == result.outcome.digest:
            return Sign.NONE
        if signin.is_gate(page) and not signin.is_sign_in_url(url):
            return Sign.GATE
        if worth is Worth.SIGNED_IN:
            return Sign.NONE
        if old and self._saved_worth(old) > worth:
            return Sign.CHANGED
        if not self.control or self.control.worth <= worth or signin.is_sign_in_url(url):
            return Sign.NONE
        invites = worth is Worth.BOXED or any(map(signin.is_sign_in_url, result.links))
        return Sign.HINT if invites else Sign.NONE

    def _saved(self, url: str) -> Capture | None:
        is_trusted = self._trusts_copy or url in self._trusted
        return self._copy.captures.get(url) if is_trusted and url in self._copy.paths else None

    def _saved_worth(self, capture: Capture) -> Worth:
        """From the original, as the stored links also hold what --render found."""
        document = self._copy.document(capture) if capture.kind in media.PAGES else None
        if not (document and document.page):
            return Worth.PLAIN
        return _worth(document.page, signin.offers_sign_out(document.links))


def _page(result: Result) -> Page | None:
    document = result.document if isinstance(result.outcome, Body) else None
    return document.page if document and document.kind in media.PAGES else None


def _worth(page: Page, offers_sign_out: bool) -> Worth:
    if offers_sign_out:
        return Worth.SIGNED_IN
    return Worth.BOXED if signin.has_form(page) else Worth.PLAIN
