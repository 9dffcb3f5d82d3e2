"""Signing in with a site's own form. The password goes only to the origin that the user named."""

import contextlib
import re
from collections.abc import Iterable
from http.cookiejar import Cookie, CookieJar

from mirror import urls
from mirror.auth import forms, signin
from mirror.errors import LoginError, UsageError
from mirror.links.document import Document
from mirror.net import failures
from mirror.net.client import Client
from mirror.net.credentials import same_or_safer
from mirror.net.visit import Post, Visit, VisitError, visit
from mirror.options import Options
from mirror.urls.media import Kind

_BY_HAND = "If it needs scripts or a second factor, use --login-browser."
_COMPLAINT = re.compile(
    r"\b(invalid|incorrect|wrong|bad) (user|login|pass|cred|e-?mail)|(login|sign.?in) failed", re.I
)
_ONE_TIME_CODE = "input[autocomplete=one-time-code], input[name*=otp i], input[name*='2fa' i]"


def sign_in(options: Options, page: urls.Typed, cookies: Iterable[Cookie]) -> tuple[CookieJar, str]:
    """A new jar, which answers to earlier requests cannot spoil, and the password that was used."""
    with contextlib.closing(Client(options, [page])) as client:
        for cookie in cookies:
            client.cookies.set_cookie(cookie)
        user, password = client.credentials.user_for(page.url)
        if not password:
            raise UsageError(
                "--login needs a password: give --user with --ask-password or --password, or put "
                f"{urls.hostname(page.url)} in .netrc."
            )
        _Attempt(client, page.url, user, password).run()
        return client.cookies, password


class _Attempt:
    """One try at signing in, through as many pages as the site's form takes."""

    def __init__(self, client: Client, url: str, user: str, password: str) -> None:
        self._client = client
        self._url = url
        self._user = user
        self._password = password

    def run(self) -> None:
        answer = visit(self._client, self._url)
        form = self._form(answer)
        if not (form and form.has_password) and signin.offers_sign_out(_read(answer).links):
            return  # The cookies that we came with are still good.
        if form and not form.has_password:
            answer = self._submit(answer, form)
            form = self._form(answer)
        if form is None and answer.status >= 400:
            raise VisitError(answer.url, failures.from_status(answer.status, {}))
        if form is None or not form.has_password:
            raise LoginError(f"{self._url} has no sign-in form. {_BY_HAND}")
        before = self._cookies()
        self._check(self._submit(answer, form), has_new_cookie=bool(self._cookies() - before))

    def _cookies(self) -> set[tuple[str, str | None]]:
        return {(cookie.name, cookie.value) for cookie in self._client.cookies}

    def _form(self, answer: Visit) -> forms.Filled | None:
        return forms.fill(_read(answer).text.value, answer.url, self._user, self._password)

    def _submit(self, page: Visit, form: forms.Filled) -> Visit:
        if urls.origin(form.action) not in same_or_safer(urls.origin(self._url)):
            raise LoginError(
                f"The form at {self._url} would send the password to {urls.origin(form.action)}. "
                "If you trust that host, give its own page to --login, or use --login-browser."
            )
        if not form.posts:
            raise LoginError(f"The form at {self._url} is not sent by POST. {_BY_HAND}")
        codec = _read(page).text.codec
        codec = "utf-8" if form.wants_utf8 or codec.startswith("utf") else codec
        post = Post.of(form.fields, codec, form.multipart, page.url)
        try:
            return visit(self._client, form.action, post)
        except VisitError as error:  # Where it had got to may quote what was sent.
            raise VisitError(self._url, error.failed) from None

    def _check(self, answer: Visit, has_new_cookie: bool) -> None:
        document = _read(answer)
        if signin.offers_sign_out(document.links) and not _is_gate(document):
            return
        if answer.status >= 500 or answer.status == 429:
            raise VisitError(self._url, failures.from_status(answer.status, {}))
        has_form = bool(document.page and signin.has_form(document.page))
        if not has_form and document.page and document.page.markup.select(_ONE_TIME_CODE):
            raise LoginError(f"{self._url} asks for a second factor. Use --login-browser.")
        # A 404 is only a missing landing page. A login box may stay on a page after signing in.
        is_refused = answer.status in (400, 401, 403, 419, 422) or _is_gate(document)
        is_back = has_form and urls.path(answer.url) == urls.path(self._url)
        complains = document.page and _COMPLAINT.search(document.page.words)
        is_unmoved = not has_new_cookie and (has_form or complains or not self._cookies())
        if is_refused or is_back or is_unmoved:
            raise LoginError(
                f"{self._url} did not accept the login. Check the user and password. {_BY_HAND}"
            )


def _read(answer: Visit) -> Document:
    return Document(answer.content, answer.url, Kind.HTML, answer.charset)


def _is_gate(document: Document) -> bool:
    return bool(document.page and signin.is_gate(document.page))
