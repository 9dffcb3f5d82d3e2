"""Cookie files as browsers' extensions, curl and wget write them. No message quotes a value."""

import ipaddress
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from http.cookiejar import Cookie, CookieJar
from pathlib import Path
from typing import Any

import ada_url
import webencodings

from mirror import limits, urls
from mirror.auth import private
from mirror.errors import UsageError, disk_error

_LARGEST = 32 * limits.MB
_HTTP_ONLY = "#HttpOnly_"
_FLAG = r"(?:true|false)"
# Tabs become spaces when the text is pasted, and the expiry or the value may be empty.
_LINE = re.compile(
    rf"(?P<domain>[^\s,;\"]+)\s+(?P<wide>{_FLAG})\s+(?P<path>/[^\t]*?)\s+(?P<secure>{_FLAG})\s+?"
    r"(?:[ ]*(?P<expires>-?\d+(?:\.\d*)?)|(?=\t))(?:[ ]*\t|[ ]+)"
    r"(?P<name>[^\t]*(?=\t)|\S+)\s*(?P<value>[^\t]*)",
    re.I | re.A,
)
_LONGEST_LINE = 16 * 1024
_MILLISECONDS = 10**11.5  # As seconds, this is past the year 9999.


def load(file: str) -> list[Cookie]:
    """Every cookie in a cookies.txt or a JSON export, expired or not."""
    try:
        with Path(file).expanduser().open("rb") as opened:
            data = opened.read(_LARGEST + 1)
    except OSError as error:
        raise UsageError(f"Cannot read the cookies in {file}: {error.strerror}.") from None
    text = webencodings.decode(data, "utf-8")[0]
    if len(data) > _LARGEST or "\0" in text:
        raise UsageError(f"{file} is not a text file of cookies. Export them as cookies.txt.")
    try:
        is_json = text.lstrip().startswith(("{", "[")) and not text.lstrip().startswith("[::")
        return list(_from_json(text) if is_json else _from_lines(text))
    except ValueError as error:
        raise UsageError(f"Cannot read the cookies in {file}: {error}.") from None


def from_record(record: Mapping[str, Any]) -> Cookie:
    """From the fields that extensions and Playwright give a cookie."""
    domain = record["domain"]
    expires = record.get("expirationDate") or record.get("expires") or record.get("expiry") or 0
    is_session = _is_true(record.get("session")) or expires == "Session"
    cookie = _cookie(
        domain=domain,
        is_wide=domain.startswith(".") or not _is_true(record.get("hostOnly", True)),
        path=record.get("path") or "/",
        secure=_is_true(record.get("secure")),
        expires=0 if is_session else float(expires),
        name=record["name"].strip(),
        value=record["value"].strip(),
    )
    if record.get("sameSite") in ("None", "none", "no_restriction"):
        cookie.set_nonstandard_attr("SameSite", "None")
    return cookie


def save(jar: CookieJar, file: str, with_session: bool) -> None:
    """Write a cookies.txt that only its owner can read."""
    kept = (each for each in listed(jar) if not each.is_expired())
    lines = [_line(each) for each in kept if each.expires or with_session]
    data = "\n".join(["# Netscape HTTP Cookie File", *lines, ""]).encode("latin-1")
    path = Path(file).expanduser()
    try:
        if path.exists() and not path.is_file():  # Such as /dev/stdout.
            path.write_bytes(data)
        else:
            private.write(path.resolve(), data)
    except OSError as error:
        raise disk_error(OSError(error.errno, error.strerror), file) from None


def listed(jar: CookieJar) -> list[Cookie]:
    """Workers may be adding cookies, and a jar has no public way to hold them off."""
    with jar._cookies_lock:  # type: ignore[attr-defined]  # noqa: SLF001
        return list(jar)


def for_site(cookies: Iterable[Cookie], url: str) -> list[Cookie]:
    """Those that some path of the URL's host, with or without `www.`, would be sent."""
    host = _jar_name(urls.hostname(url).removeprefix("www."))
    return [
        each
        for each in cookies
        if each.domain.lstrip(".") in (host, f"www.{host}")
        or (each.domain_specified and host.endswith(each.domain))
    ]


def _from_lines(text: str) -> Iterator[Cookie]:
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        line = line.strip().lstrip("\ufeff").removeprefix(_HTTP_ONLY)
        if not line or line.startswith("#"):
            continue
        fields = _LINE.fullmatch(line) if len(line) <= _LONGEST_LINE else None
        if not fields and re.match(r"(cookie:\s*)?[^\s=]+=", line, re.I):
            raise ValueError(f"line {number} names no host. Send it with --header 'Cookie: ...'")
        if not fields:
            raise ValueError(
                f"line {number} is not a cookie (expected domain, TRUE or FALSE, path, TRUE or "
                "FALSE, expiry in seconds, name and value, with tabs between them)"
            )
        domain, wide, path, secure, expires, name, value = fields.groups()
        try:
            is_wide = _is_true(wide) or domain.startswith(".")
            yield _cookie(
                domain=domain,
                is_wide=is_wide,
                path=path,
                secure=_is_true(secure),
                expires=float(expires or 0),
                name=name,
                value=value,
            )
        except ValueError as error:
            raise ValueError(f"on line {number}, {error}") from None


def _from_json(text: str) -> Iterator[Cookie]:
    try:
        records = json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON near line {error.lineno}") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    if isinstance(records, dict):
        records = records.get("cookies", [records])
    for number, record in enumerate(records if isinstance(records, list) else [records], 1):
        try:
            yield from_record(record)
        except (KeyError, TypeError, AttributeError, ValueError, OverflowError):
            raise ValueError(
                f"entry {number} needs a domain, name and value as text, and any expiry in seconds"
            ) from None


def _cookie(
    *, domain: str, is_wide: bool, path: str, secure: bool, expires: float, name: str, value: str
) -> Cookie:
    if re.search("[\0-\x1f\x7f\ufffd]", name + value + path):
        raise ValueError("the cookie has a control character, or is not UTF-8")
    try:
        place = ada_url.URL(f"http://{domain.lstrip('.')}/")
    except ValueError:
        raise ValueError("the domain is not a host name") from None
    host = _jar_name(place.hostname)
    is_wide = is_wide and host == place.hostname and not _is_address(host)
    seconds = int(min(expires / 1000 if expires > _MILLISECONDS else expires, _MILLISECONDS))
    name, value = (text.encode().decode("latin-1") for text in (name, value))
    domain = f".{host}" if is_wide else host
    expiry = seconds if seconds > 0 else None
    return Cookie(
        version=0,
        name=name or value,
        value=value if name else None,
        port=place.port or None,  # wget writes the port after the host.
        port_specified=bool(place.port),
        domain=domain,
        domain_specified=is_wide,
        domain_initial_dot=is_wide,
        path=path,
        path_specified=True,
        secure=secure,
        expires=expiry,
        discard=seconds <= 0,
        comment=None,
        comment_url=None,
        rest={},
    )


def _line(cookie: Cookie) -> str:
    domain = cookie.domain
    if "." not in (bare := domain.removesuffix(".local")):
        domain = bare
    name, value = ("", cookie.name) if cookie.value is None else (cookie.name, cookie.value)
    wide, secure = (str(flag).upper() for flag in (domain.startswith("."), bool(cookie.secure)))
    fields = (domain, wide, cookie.path, secure, str(cookie.expires or 0), name, value)
    return "\t".join(re.sub(r"[\0-\x1f]|[^\0-\xff]", " ", field) for field in fields)


def _jar_name(host: str) -> str:
    """The standard library files a host that has no dot under `.local`."""
    return host if "." in host else f"{host}.local"


def _is_address(host: str) -> bool:
    try:
        return bool(ipaddress.ip_address(host))
    except ValueError:
        return False


def _is_true(flag: object) -> bool:
    return str(flag).lower() == "true"
