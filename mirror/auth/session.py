"""Being signed in for a run: cookie files, the login, and the guards that go with them.

A run with no login pays for none of this: the parts are imported when first needed.
"""

from collections.abc import Callable, Mapping, Sequence
from http.cookiejar import Cookie
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mirror import urls
from mirror.auth import signin
from mirror.crawl.hosts import Hosts
from mirror.crawl.result import Result
from mirror.crawl.stats import Stats
from mirror.errors import DiskError
from mirror.model import Failed, Fault, Redirected, StartJob
from mirror.net.client import Client
from mirror.net.credentials import login_page
from mirror.options import Options
from mirror.policy.scope import Scope
from mirror.store.store import Store

if TYPE_CHECKING:
    from mirror.auth.guard import Guard
    from mirror.auth.redaction import Redaction

_MASKED = "The site repeats a password, token or cookie in its pages. The copy has it masked."
_NEEDS_LOGIN = (
    "the site needs a login, and showed only its sign-in page (sign in with --login URL --user "
    "NAME --ask-password, or with --login-browser; --accept-changes saves the page as it is)"
)


SignInByHand = Callable[[Options, str], Sequence[Mapping[str, Any]]]
"""Opens a URL in a browser window, and returns its cookies once the user has closed it."""


class Session:
    """Signs in as a run begins, and reviews each result while it is signed in."""

    def __init__(
        self,
        *,
        options: Options,
        scope: Scope,
        store: Store,
        stats: Stats,
        client: Client,
        hosts: Hosts,
        sign_in_by_hand: SignInByHand,
    ) -> None:
        self._options = options
        self._scope = scope
        self._store = store
        self._stats = stats
        self._client = client
        self._hosts = hosts
        self._sign_in_by_hand = sign_in_by_hand
        self._start = store.facts.latest_starts[0]
        self._guard: Guard | None = None
        self._redaction: Redaction | None = None

    def begin(self) -> None:
        options, store = self._options, self._store
        if options.save_cookies:
            self._check_destination(Path(options.save_cookies).expanduser())
        uses_cookies = options.load_cookies or options.login or options.login_browser
        if uses_cookies and not any(self._client.cookies):  # Or `getPage` has signed in already.
            self._get_cookies()
        if options.forget and store.facts.signed_in:
            store.propose(signed_in=False)
        if self._client.credentials.in_use:
            self._take_as_signed_in()
        elif store.facts.signed_in:
            self._post_guard(
                "The copy was made signed in, and a login is never remembered, so give it again "
                "(or --forget, to take the site as a stranger sees it)."
            )

    def review(self, result: Result) -> list[Result]:
        """The results that may now be recorded. One that may be a sign-in page is held back."""
        if not self._redaction and self._client.credentials.in_use:  # As from .netrc.
            self._take_as_signed_in()
        if self._redaction and self._redaction.apply(result):
            self._stats.notice(_MASKED)
        if self._guard:
            return self._guard.review(result)
        if isinstance(result.job, StartJob) and self._is_locked_out(result):
            result.discard()
            return [Result(result.job, Failed(Fault.AUTH, _NEEDS_LOGIN))]
        return [result]

    def end(self) -> None:
        if file := self._options.save_cookies:
            from mirror.auth import cookies

            cookies.save(self._client.cookies, file, self._options.keep_session_cookies)

    def _is_locked_out(self, result: Result) -> bool:
        """Whether a start URL gives a stranger nothing but the way to sign in."""
        job, document = result.job, result.document
        is_wanted = any(map(signin.is_sign_in_url, self._store.facts.latest_starts))
        if self._options.accept_changes or is_wanted:
            return False
        saved = self._store.capture_at(job.url)
        if isinstance(result.outcome, Redirected):
            is_gate = signin.leads_to_sign_in(job.address, result.outcome.target)
        else:
            is_gate = bool(document and document.page and signin.is_gate(document.page))
        if not is_gate:
            return False
        page = self._store.page(saved) if saved else None
        return not (page and signin.is_gate(page))  # The user has accepted it before.

    def _check_destination(self, file: Path) -> None:
        if file.is_dir() or not file.parent.is_dir():
            raise DiskError(f"Cannot write the cookies to {file}: name a file in a real folder.")
        if file.resolve().is_relative_to(self._store.root.resolve()):
            self._stats.notice(f"{file} is inside the copy. Remove it before you share the copy.")

    def _get_cookies(self) -> None:
        options = self._options
        found = self._load(options.load_cookies) if options.load_cookies else []
        if options.login_browser:
            from mirror.auth import cookies

            self._stats.notice("Sign in in the browser window, then close the window.")
            url = login_page(options, self._start).url if options.login else self._start
            found += map(cookies.from_record, self._sign_in_by_hand(options, url))
        elif options.login:
            self._sign_in(found)
            return
        for cookie in found:
            self._client.cookies.set_cookie(cookie)

    def _load(self, file: str) -> list[Cookie]:
        from mirror.auth import cookies

        found = cookies.load(file)
        own, host = cookies.for_site(found, self._start), urls.hostname(self._start)
        if not own:
            self._stats.notice(f"{file} has no cookie for {host}.")
        elif all(cookie.is_expired() for cookie in own):
            self._stats.notice(f"The cookies for {host} in {file} have expired.")
        return [cookie for cookie in found if not cookie.is_expired()]

    def _sign_in(self, known: list[Cookie]) -> None:
        from mirror.auth import login

        page = login_page(self._options, self._start)
        if not page.password:
            user, password = self._client.credentials.user_for(page.url)
            page = page._replace(user=page.user or user, password=password)
        jar, password = login.sign_in(self._options, page, known)
        self._client.replace_cookies(jar)
        self._client.credentials.passwords.add(password)

    def _sign_in_again(self) -> None:
        from mirror.auth import cookies

        file = self._options.load_cookies
        self._sign_in(cookies.load(file) if file else [])

    def _take_as_signed_in(self) -> None:
        from mirror.auth.redaction import Redaction

        self._scope.sign_in()
        self._store.propose(signed_in=True)
        self._redaction = Redaction(self._client, self._scope)
        self._post_guard("The login given has lapsed or is wrong, so renew it.")

    def _post_guard(self, advice: str) -> None:
        from mirror.auth.evidence import Evidence
        from mirror.auth.guard import Guard

        options = self._options
        if self._guard is None:
            page = login_page(options, self._start).url if options.login else ""
            again = self._sign_in_again if page and not options.login_browser else None
            evidence = Evidence(self._store, self._scope, page, not options.forget)
            self._guard = Guard(evidence, self._hosts, self._stats, again)
        self._guard.advise(advice)
