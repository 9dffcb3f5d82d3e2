"""Which of the jar's cookies go with a request. It is never more than a browser would send."""

import ipaddress
from functools import cache
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from typing import TYPE_CHECKING
from urllib.request import Request

from mirror import urls

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList


def new_jar() -> CookieJar:
    return CookieJar(_Policy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))


def header(jar: CookieJar, url: str, page_origin: str, secure_hosts: frozenset[str]) -> str:
    """The Cookie header for a URL that a page asks for. A link has no `page_origin`.

    No cookie that one of the `secure_hosts` would be sent goes over plain http.
    """
    if not any(jar):
        return ""
    request = _CookieRequest(url)
    request.is_cross_site = bool(page_origin) and not is_same_site(url, page_origin)
    request.secure_hosts = secure_hosts if url.startswith("http:") else frozenset()
    jar.add_cookie_header(request)
    return request.get_header("Cookie") or ""


def is_same_site(first: str, second: str) -> bool:
    """Whether two URLs have one registrable domain, which is how browsers tell sites apart."""
    hosts = urls.hostname(first), urls.hostname(second)
    return hosts[0] == hosts[1] or _registrable(hosts[0]) == _registrable(hosts[1])


class _CookieRequest(Request):
    """What the standard library's jar hands to its policy."""

    is_cross_site = False
    secure_hosts: frozenset[str] = frozenset()


class _Policy(DefaultCookiePolicy):
    def return_ok(self, cookie: Cookie, request: Request) -> bool:
        if isinstance(request, _CookieRequest):
            if request.is_cross_site and not _may_cross_sites(cookie):
                return False
            if any(_belongs_to(cookie, host) for host in request.secure_hosts):
                return False
        return super().return_ok(cookie, request)


def _may_cross_sites(cookie: Cookie) -> bool:
    """A cookie that does not say is taken as SameSite=Lax, as Chromium takes it."""
    stated = cookie.get_nonstandard_attr("SameSite") or cookie.get_nonstandard_attr("samesite")
    return (stated or "").lower() == "none"


def _belongs_to(cookie: Cookie, host: str) -> bool:
    domain = cookie.domain.lstrip(".")
    if domain in (host, f"{host}.local"):  # The jar files a host that has no dot under .local.
        return True
    return cookie.domain_specified and host.endswith(f".{domain}")


def _registrable(host: str) -> str:
    try:
        return str(ipaddress.ip_address(host.strip("[]")))
    except ValueError:
        return _suffixes().privatesuffix(host) or host


@cache
def _suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList  # Most runs never need its 50 ms.

    return PublicSuffixList()
