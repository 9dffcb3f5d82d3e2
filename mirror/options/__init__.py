"""Every option, once. This feeds the library, the command's parser and the reference page."""

import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, TypeVar

from mirror.errors import UsageError
from mirror.options import values
from mirror.version import VERSION

T = TypeVar("T")

MAX_JOBS = 128
AUTO = "auto"
AUTO_JOBS = 32
SCRIPT_MODES = ("adapt", "keep", "drop")
PROTOCOLS = ("auto", "pfs", "tlsv1", "tlsv1_1", "tlsv1_2", "tlsv1_3")
RESTRICTIONS = ("unix", "windows", "nocontrol", "ascii", "lowercase", "uppercase")


class Spec(NamedTuple):
    """How an option is typed. A switch's flags turn its default over, and `undo` turns it back."""

    group: str
    flags: tuple[str, ...]
    help: str
    metavar: str = ""
    read: Callable[[str], object] = str
    undo: str = ""
    common: bool = False  # Shown by --help.
    remembered: bool = True  # Stored with the copy. A secret never is.


class _Group(NamedTuple):
    title: str
    remembered: bool = True

    def __call__(self, default: T, flags: str, help: str, **more: Any) -> T:
        """`flags` is like "-j --jobs N": a last word with no dash names the value."""
        names = flags.split()
        metavar = "" if names[-1].startswith("-") else names.pop()
        more.setdefault("remembered", self.remembered)
        spec = Spec(self.title, tuple(names), help, metavar, **more)
        return field(default=default, metadata={"spec": spec}, repr=spec.remembered)


_take = _Group("What to take")
_save = _Group("How to save it")
_pace = _Group("Speed and politeness")
_access = _Group("Logins and connections", remembered=False)
_run = _Group("This run only", remembered=False)


@dataclass(frozen=True, kw_only=True)
class Options:
    """The checked options of one run. The keywords of `Crawler` are these fields."""

    # fmt: off
    level: int = _take(0, "-l --level N", "Follow links at most N deep (default: no limit).",
                       read=values.limit, common=True)
    no_parent: bool = _take(False, "-np --no-parent", "Stay under the start URL's folder.",
                            undo="--parent", common=True)
    page: bool = _take(False, "--page", "Take just the given pages and what they need.",
                       undo="--no-page", common=True)
    external_assets: bool = _take(True, "--no-external-assets", "Ask no other host for anything.",
                                  undo="--external-assets", common=True)
    linked_files: bool = _take(True, "--no-linked-files", "Leave out documents, images and other "
                               "files that pages link to on other hosts.", undo="--linked-files")
    robots: bool = _take(True, "--no-robots", "Ignore robots.txt and nofollow.", undo="--robots",
                         common=True)
    explore: bool | str = _take(False, "--explore", "Use a sample of pages in a browser to find "
                                "what they load (default for a new copy).", undo="--no-explore")
    render: bool = _take(False, "--render", "Run every page in a browser, and not just a sample.",
                         undo="--no-render", common=True)
    sitemaps: bool = _take(False, "--sitemaps", "Also take the pages in the site's sitemaps.",
                           undo="--no-sitemaps")
    trust_sitemap: bool = _take(False, "--trust-sitemap", "On an update, do not ask for a page "
                                "whose sitemap date is unchanged. Implies --sitemaps.",
                                undo="--no-trust-sitemap")
    archive: tuple[str, ...] = _take((), "--archive SOURCE", "Ask this WARC or WACZ file, or web "
                                     "archive with a date, and never the site. Repeatable.",
                                     read=values.one_item)
    accept: tuple[str, ...] = _take((), "-A --accept LIST", "Keep only files with these suffixes "
                                    "or patterns.", read=values.items)
    reject: tuple[str, ...] = _take((), "-R --reject LIST", "Leave out files with these suffixes "
                                    "or patterns.", read=values.items)
    accept_regex: str = _take("", "--accept-regex REGEX", "Follow only URLs that match.")
    reject_regex: str = _take("", "--reject-regex REGEX", "Leave out URLs that match.")
    include_directories: tuple[str, ...] = _take((), "-I --include-directories LIST",
                                                 "Take only these folders.", read=values.items)
    exclude_directories: tuple[str, ...] = _take((), "-X --exclude-directories LIST",
                                                 "Leave out these folders.", read=values.items)
    ignore_case: bool = _take(False, "--ignore-case", "Ignore letter case in -A, -R, -I and -X.",
                              undo="--no-ignore-case")
    span_hosts: bool = _take(False, "-H --span-hosts", "Follow links to other hosts too. Bound it "
                             "with -D or -l.", undo="--no-span-hosts")
    domains: tuple[str, ...] = _take((), "-D --domains LIST", "With -H, follow links only to "
                                     "these domains.", read=values.items)
    exclude_domains: tuple[str, ...] = _take((), "--exclude-domains LIST", "Take nothing from "
                                             "these domains.", read=values.items)
    all_views: bool = _take(False, "--all-views", "Also take edit, history and reply views, "
                            "every sort and filter, and counting pixels.", undo="--no-all-views")
    trap_limit: int = _take(50, "--trap-limit N", "Cut a calendar or the like after N pages in a "
                            "row with nothing new (default 50; 0 never cuts).", read=values.limit)

    directory: str | os.PathLike[str] = _save(".", "-P --directory-prefix DIR", "Make the copy "
                                              "inside DIR (default: here).", common=True,
                                              remembered=False)
    host_directory: bool = _save(True, "-nH --no-host-directories", "Make DIR itself the copy, "
                                 "with no folder for the host.", remembered=False)
    flat: bool = _save(False, "-nd --no-directories", "Put every file in DIR itself.")
    cut_dirs: int = _save(0, "--cut-dirs N", "Drop the first N folders of each path.",
                          read=values.count)
    content_disposition: bool = _save(False, "--content-disposition", "Give a download the name "
                                      "that the server offers.")
    restrict_file_names: tuple[str, ...] = _save((), "--restrict-file-names LIST", "ascii, "
                                                 "lowercase or uppercase. Names always suit unix "
                                                 "and windows.", read=values.items)
    scripts: str = _save("adapt", "--scripts MODE", "adapt scripts to work offline (default), "
                         "keep them untouched, or drop them.", read=values.choice(*SCRIPT_MODES),
                         common=True)
    remove: tuple[str, ...] = _save((), "--remove SELECTOR", "Take matching elements, such as "
                                    "cookie banners, out of pages. Repeatable.",
                                    read=values.one_item)
    search_page: bool = _save(False, "--search-page", "Add an offline search to every page. A "
                              "site that searches on its server gets one unasked.",
                              undo="--no-search-page")
    history: int = _save(10, "--history N", "Keep N earlier runs to restore (default 10; 0 keeps "
                         "none).", read=values.count)

    jobs: int | str = _pace(8, "-j --jobs N", "Connections at once (default 8), or auto.",
                            read=values.connections, common=True)
    wait: float = _pace(0.0, "-w --wait SECONDS", "Wait between requests to a host.",
                        read=values.seconds, common=True)
    random_wait: bool = _pace(False, "--random-wait", "Vary -w between half and one and a half "
                              "times.", undo="--no-random-wait")
    limit_rate: int = _pace(0, "--limit-rate SIZE", "Bytes a second, over all connections.",
                            read=values.size)
    timeout: float = _pace(20.0, "-T --timeout SECONDS", "Give up on a silent server (default 20; "
                           "0 never does).", read=values.seconds)
    tries: int | str = _pace(AUTO, "-t --tries N", "Tries for each URL; 0 has no limit (default "
                             "auto: 2 to 6, by the kind of failure).", read=values.tries)
    wait_retry: float = _pace(10.0, "--waitretry SECONDS", "Longest wait between tries (default "
                              "10).", read=values.seconds)
    user_agent: str = _pace(f"mirror/{VERSION}", "-U --user-agent TEXT", "How to introduce "
                            "ourselves to servers.")

    user: str = _access("", "--user --http-user NAME", "User for basic, digest or --login.")
    password: str = _access("", "--password --http-password TEXT", "Password for --user.")
    headers: tuple[str, ...] = _access((), "--header 'NAME:VALUE'", "Send this header to the "
                                       "site, and to no other host. Repeatable.",
                                       read=values.one_item)
    load_cookies: str = _access("", "--load-cookies FILE", "Use a browser's exported cookies.")
    save_cookies: str = _access("", "--save-cookies FILE", "Write the cookies at the end, for "
                                "their owner's eyes only.")
    keep_session_cookies: bool = _access(False, "--keep-session-cookies", "Let --save-cookies "
                                         "write session cookies too.")
    login: str = _access("", "--login URL", "Sign in first, with the form on this page.",
                         common=True)
    login_browser: bool = _access(False, "--login-browser", "Sign in first, by hand, in a browser "
                                  "window.")
    proxy: bool = _access(True, "--no-proxy", "Ignore proxies named in the environment.")
    check_certificate: bool = _access(True, "--no-check-certificate", "Carry on when a "
                                      "certificate cannot be verified.")
    secure_protocol: str = _access("auto", "--secure-protocol NAME", "The oldest TLS to accept: "
                                   "TLSv1 or TLSv1_1, which allow weak ciphers too, TLSv1_2 "
                                   "(default) or TLSv1_3.", read=values.choice(*PROTOCOLS))
    ca_certificate: str = _access("", "--ca-certificate FILE", "Also trust this authority (PEM).")
    certificate: str = _access("", "--certificate FILE", "Client certificate (PEM).")
    private_key: str = _access("", "--private-key FILE", "Key for --certificate, if apart.")
    allow_private: bool = _access(False, "--allow-private", "Let a public site lead to loopback "
                                  "and private addresses.")

    dry_run: bool = _run(False, "--dry-run --spider", "Count what would be taken; save nothing.")
    max_pages: int = _run(0, "--max-pages N", "Stop when the copy has N pages and what they need.",
                          read=values.limit)
    max_file_size: int = _run(0, "--max-file-size SIZE", "Leave out larger files.",
                              read=values.size)
    quota: int = _run(0, "-Q --quota SIZE", "Start no download after this many bytes.",
                      read=values.size)
    no_clobber: bool = _run(False, "-nc --no-clobber", "Do not ask again for what the copy has.")
    prune: bool = _run(False, "--prune", "After a complete run, remove what the site has dropped.")
    accept_changes: bool = _run(False, "--accept-changes", "Take the site as it now is, even if it "
                                "seems to be down or blocking us.")
    forget: bool = _run(False, "--forget", "Ignore the options that the copy remembers.")
    strict: bool = _run(False, "--strict", "Fail on dead links and on other hosts' errors too.")
    verbose: bool = _run(False, "-v --verbose", "Show each page, and each link's verdict.",
                         common=True)
    # fmt: on

    def __post_init__(self) -> None:
        for name, spec in SPECS.items():
            try:
                object.__setattr__(self, name, _checked(name, getattr(self, name)))
            except ValueError as error:
                raise UsageError(f"{long_flag(spec)}: {error}.") from None

    @classmethod
    def build(cls, given: Mapping[str, Any]) -> "Options":
        if unknown := sorted(given.keys() - SPECS.keys()):
            raise UsageError(f"Unknown option: {', '.join(unknown)}.")
        return cls(**given)

    @property
    def connections(self) -> int:
        return self.jobs if isinstance(self.jobs, int) else AUTO_JOBS

    @property
    def reads_sitemaps(self) -> bool:
        return self.sitemaps or self.trust_sitemap

    @property
    def explores(self) -> bool:
        """With AUTO, it is left out where nothing would come of it."""
        is_idle = self.dry_run or self.scripts == "drop"
        return bool(self.explore) and not (self.explore == AUTO and is_idle)

    @property
    def needs_browser(self) -> bool:
        return self.render or self.explore is True

    @property
    def must_prepare(self) -> bool:
        """Whether cookies, a login or a browser come before the first request."""
        uses_cookies = self.load_cookies or self.save_cookies
        return bool(uses_cookies or self.login or self.login_browser or self.needs_browser)

    def remembered(self) -> dict[str, Any]:
        """What to store with the copy. Defaults are left out, so that they can improve."""
        pairs = ((name, getattr(self, name)) for name, spec in SPECS.items() if spec.remembered)
        return {
            name: value for name, value in pairs if value != DEFAULTS[name] and name not in REACH
        }


SPECS: dict[str, Spec] = {each.name: each.metadata["spec"] for each in fields(Options)}
DEFAULTS: dict[str, Any] = {each.name: each.default for each in fields(Options)}
# These decide where every file is, so a copy keeps the values that it began with.
LAYOUT = ("flat", "cut_dirs", "content_disposition", "restrict_file_names")
# These are remembered for each start URL, and not for the copy.
REACH = ("page", "no_parent", "level")
# These change only how the browsable files are made, so they need no network.
CONVERSION = ("scripts", "remove", "search_page")


def long_flag(spec: Spec) -> str:
    return next(flag for flag in spec.flags if flag.startswith("--"))


def as_flags(given: Mapping[str, Any]) -> list[str]:
    """Options that are not at their defaults, as they would be typed."""
    words: list[str] = []
    for name, value in given.items():
        if (name, value) == ("explore", AUTO):
            continue
        flag = long_flag(SPECS[name])
        for item in value if isinstance(value, tuple | list) else [value]:
            words += [flag] if isinstance(item, bool) else [flag, str(item)]
    return words


def _checked(name: str, value: Any) -> Any:
    default = DEFAULTS[name]
    if name == "archive":
        value = values.paths_as_text(value)
    if isinstance(value, str) and not isinstance(default, bool):
        value = SPECS[name].read(value)
    if name == "jobs":
        if value != "auto" and not (isinstance(value, int) and 1 <= value <= MAX_JOBS):
            raise ValueError(f"expected auto, or a number from 1 to {MAX_JOBS}")
    elif name == "tries":
        if value != AUTO and not (isinstance(value, int) and value >= 0):
            raise ValueError("expected a number, 0 or more")
    elif name == "explore" and value == AUTO:
        pass
    elif isinstance(default, tuple):
        if not isinstance(value, tuple | list) or not all(isinstance(v, str) for v in value):
            raise ValueError("expected a list of strings")
        value = tuple(item for item in value if item)
    elif isinstance(default, str):
        if not isinstance(value, str | os.PathLike) or "\0" in (value := os.fspath(value)):
            raise ValueError("expected text")
    elif not isinstance(value, int | type(default)) or not 0 <= value < math.inf:
        wanted = "True or False" if isinstance(default, bool) else "a number, 0 or more"
        raise ValueError(f"expected {wanted}")
    _check_meaning(name, value)
    return value


def _check_meaning(name: str, value: Any) -> None:
    if name.endswith("_regex"):
        values.pattern(value)
    elif name == "user_agent":
        values.header(f"User-Agent: {value}")
    elif name == "headers":
        for line in value:
            values.header(line)
    elif name == "remove":
        for text in value:
            values.selector(text)
    elif name == "restrict_file_names":
        for mode in value:
            values.choice(*RESTRICTIONS)(mode)
