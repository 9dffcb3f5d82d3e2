"""wget's command line, translated into ours. The manual lists the differences."""

import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from mirror.errors import MirrorError, UsageError

_SHORT = {
    "-r": "--recursive",
    "-m": "--mirror",
    "-p": "--page-requisites",
    "-k": "--convert-links",
    "-K": "--backup-converted",
    "-E": "--adjust-extension",
    "-N": "--timestamping",
    "-c": "--continue",
    "-x": "--force-directories",
    "-e": "--execute",
    "-nc": "--no-clobber",
    "-nv": "--no-verbose",
}
# What mirror does anyway. A final = marks a flag that takes a value.
SILENT = (
    "--convert-links",
    "--backup-converted",
    "--adjust-extension",
    "--html-extension",
    "--timestamping",
    "--continue",
    "--force-directories",
    "--no-remove-listing",
    "--retry-connrefused",
    "--retry-on-host-error",
    "--trust-server-names",
    "--show-progress",
    "--no-hsts",
    "--no-config",
    "--progress=",
    "--compression=",
    "--regex-type=",
)
_TIMEOUTS = ("--read-timeout", "--connect-timeout", "--dns-timeout")
_TRANSLATED = (
    "--recursive",
    "--mirror",
    "--page-requisites",
    "--no-verbose",
    "--execute=",
    "--referer=",
    *(f"{flag}=" for flag in _TIMEOUTS),
)
_ADVICE = {
    "-O --output-document": "a copy is a folder, which -P names",
    "-o --output-file -a --append-output": "redirect the output with > or >>",
    "-b --background": "use nohup or tmux",
    "--post-data --post-file --method --body-data --body-file": "to sign in, use --login",
    "--proxy-user --proxy-password": "put them in the proxy's URL, in http_proxy or https_proxy",
    "--auth-no-challenge": "send the Authorization header with --header",
    "--delete-after": "use --dry-run",
    "-d --debug -S --server-response": "-v shows each page and link",
    "-F --force-html -B --base": "-i reads one URL on each line",
    "--ftp-user --ftp-password --follow-ftp --no-passive-ftp": "mirror does not speak FTP",
    "--follow-tags --ignore-tags -L --relative": "choose with -A, -R, -I, -X or --reject-regex",
    "-4 --inet4-only -6 --inet6-only --prefer-family --bind-address": "the system chooses",
    "--no-cookies --no-cache --no-http-keep-alive --https-only --max-redirect --default-page "
    "--convert-file-only --protocol-directories --no-use-server-timestamps --content-on-error "
    "--ignore-length --save-headers --ca-directory --config --backups "
    "--local-encoding --remote-encoding --no-iri --retry-on-http-error --warc-cdx --warc-header "
    "--warc-max-size --no-warc-compression": "leave it out",
}
REFUSED = {flag: advice for flags, advice in _ADVICE.items() for flag in flags.split()}
# wgetrc commands whose names are not those of their flags.
_COMMANDS = {
    "reclevel": "level",
    "dirprefix": "directoryprefix",
    "addhostdir": "hostdirectories",
    "dirstruct": "directories",
    "useproxy": "proxy",
    "input": "inputfile",
    "httppasswd": "httppassword",
}
_PROXIES = {"httpproxy": "http_proxy", "httpsproxy": "https_proxy", "noproxy": "no_proxy"}
_BOOLEANS = {"on": True, "yes": True, "1": True, "off": False, "no": False, "0": False}
_SHORTEST_PREFIX = len("--rec")
# wget takes any clear prefix. Only these do here, so that a new option cannot break a recipe.
_ABBREVIATED = (
    "--recursive",
    "--mirror",
    "--page-requisites",
    "--convert-links",
    "--adjust-extension",
    "--html-extension",
    "--timestamping",
    "--continue",
    "--no-check-certificate",
    "--no-parent",
    "--no-clobber",
    "--no-host-directories",
    "--no-directories",
    "--content-disposition",
    "--span-hosts",
    "--domains",
    "--restrict-file-names",
    "--directory-prefix",
)

_Flag = tuple[str, str | None]


@dataclass
class Translation:
    """A command line with only mirror's own flags in it."""

    flags: list[str] = field(default_factory=list)
    urls: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    is_recipe: bool = False  # It has a flag that only wget's users would type.
    plain: bool = False  # -nv: a line for each file, and no live panel.


def translate(words: Sequence[str], ours: Mapping[str, bool]) -> Translation:
    """`ours` tells, for each of mirror's own flags, whether it takes a value."""
    known = {flag.rstrip("="): flag.endswith("=") for flag in (*SILENT, *_TRANSLATED)} | {**ours}
    result = Translation()
    given: list[_Flag] = []
    for flag, value in _split(deque(words), known, result.urls):
        given += _command(value or "", known, result) if flag == "--execute" else [(flag, value)]
    names = {flag for flag, _ in given}
    if names & {"--recursive", "--mirror"}:
        # First, so that -l or -m wins. The copy may remember --page from an earlier -p.
        result.flags += ["--level=5", "--no-page"]
    elif "--page-requisites" in names:
        result.flags.append("--page")
    if names & {"--recursive", "--mirror", "--page-requisites"}:
        result.flags.append("--no-linked-files")
    if "--no-clobber" in names and "--convert-links" in names:
        result.warnings.append("-nc is ignored, as in wget, because -k is given.")
        given = [each for each in given if each[0] != "--no-clobber"]
    elif "--no-clobber" in names and names & {"--timestamping", "--mirror"}:
        raise MirrorError("-nc keeps old files, but -N and -m update them. Choose one.")
    result.is_recipe = not names <= ours.keys()
    result.plain = "--no-verbose" in names
    result.flags += filter(None, (_ours(flag, value, ours) for flag, value in given))
    return result


def _ours(flag: str, value: str | None, ours: Mapping[str, bool]) -> str:
    if flag == "--mirror":
        return "--level=inf"
    if flag == "--referer":
        return f"--header=Referer: {value}"
    if flag in _TIMEOUTS:
        return f"--timeout={value}"
    if flag not in ours:
        return ""
    return flag if value is None else f"{flag}={value}"


def _split(words: deque[str], known: Mapping[str, bool], urls: list[str]) -> Iterator[_Flag]:
    while words:
        word = words.popleft()
        if word == "--":
            urls += words
            return
        if word.startswith("--"):
            yield from _long(word, words, known)
        elif word.startswith("-") and word != "-":
            yield from _cluster(word[1:], words, known)
        else:
            urls.append(word)


def _long(word: str, words: deque[str], known: Mapping[str, bool]) -> Iterator[_Flag]:
    flag, equals, value = word.partition("=")
    if flag not in known and flag not in REFUSED and len(flag) >= _SHORTEST_PREFIX:
        longer = [each for each in (*known, *REFUSED) if each.startswith(flag)]
        flag = longer[0] if len(longer) == 1 and longer[0] in _ABBREVIATED else flag
    if _takes_value(flag, known):
        yield flag, value if equals else _value(flag, words)
    elif equals:
        yield from _switch(_bare(flag), value, known, flag)
    else:
        yield flag, None


def _cluster(letters: str, words: deque[str], known: Mapping[str, bool]) -> Iterator[_Flag]:
    for at, letter in enumerate(letters):
        rest = letters[at + 1 :]
        if letter == "n":  # wget reads the rest as its argument, so -npH is -np -nH.
            for flag in (f"-n{each}" for each in rest or _value("-n", words)):
                _takes_value(flag := _SHORT.get(flag, flag), known)
                yield flag, None
            return
        flag = _SHORT.get(f"-{letter}", f"-{letter}")
        if _takes_value(flag, known):
            yield flag, rest or _value(f"-{letter}", words)
            return
        yield flag, None


def _takes_value(flag: str, known: Mapping[str, bool]) -> bool:
    """Raises UsageError for a flag that cannot be honoured."""
    if flag in known:
        return known[flag]
    if flag in REFUSED:
        raise UsageError(f"wget's {flag} is not supported: {REFUSED[flag]}.")
    raise UsageError(f"unknown option {flag[:60]}. See 'mirror --help-all'.")


def _value(flag: str, words: deque[str]) -> str:
    if not words:
        raise UsageError(f"{flag} needs a value. See 'mirror --help-all'.")
    return words.popleft()


def _command(text: str, known: Mapping[str, bool], result: Translation) -> list[_Flag]:
    """A wgetrc command, in whose name case, - and _ do not count."""
    typed, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise UsageError("-e needs a command of the form NAME=VALUE, such as robots=off.")
    name = _COMMANDS.get(_bare(typed), _bare(typed))
    if name in _PROXIES:
        result.environment[_PROXIES[name]] = value
        return []
    if name == "verbose":  # wget's usual output, which is not our -v.
        return [] if _BOOLEANS.get(value.lower()) else [("--no-verbose", None)]
    flag = _named(name, known)
    if flag and known[flag]:
        return [(flag, value)] if flag != "--execute" else []
    return _switch(name, value, known, f"-e {typed[:60]}")


def _switch(name: str, value: str, known: Mapping[str, bool], typed: str) -> list[_Flag]:
    on = _named(name, known)
    off = _named(name[2:] if name.startswith("no") else f"no{name}", known)
    if not on and not off:
        raise UsageError(f"wget's {typed} is not supported.")
    if value.lower() not in _BOOLEANS:
        raise UsageError(f"{typed} takes no value other than on or off.")
    flag = on if _BOOLEANS[value.lower()] else off
    return [(flag, None)] if flag else []


def _named(name: str, known: Mapping[str, bool]) -> str:
    return next((flag for flag in known if flag.startswith("--") and _bare(flag) == name), "")


def _bare(name: str) -> str:
    return re.sub("[-_]", "", name).lower()
