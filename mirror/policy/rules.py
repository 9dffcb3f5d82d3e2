"""Every reason to leave a URL out: in words, what it means for the copy, and how to lift it.

A new rule is a member of `Rule` and a row in `_MEANINGS`. The summary, the report and `mirror why`
then explain it. Return it from the place that has the facts to decide:

- `scope.py` judges a link by its URL and its use. It asks `filters.py` for the user's filters, and
  `sending.py` for what is not safe to send.
- `crawl/follower.py` applies the limits that depend on the crawl so far, such as `traps.py`.
- `crawl/hosts.py` applies robots.txt, and `net/download.py` what only a response's headers show.
"""

from collections.abc import Mapping
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

from mirror.results import LeftOut


class Rule(StrEnum):
    """These values are stored in the journal. A space and a pattern may follow one."""

    MAILTO = "mailto"
    DOMAIN = "domain"
    EXCLUDED_DOMAIN = "excluded-domain"
    EXTERNAL = "external"
    PARENT = "parent"
    LEVEL = "level"
    PAGE = "page"
    DIRECTORY = "directory"
    REGEX = "regex"
    NAME = "name"
    REMOVED = "removed"
    ROBOTS = "robots"
    ROBOTS_DOWN = "robots-down"
    NOFOLLOW = "nofollow"
    VIEW = "view"
    ACTION = "action"
    UNPROVEN = "unproven"
    POST = "post"
    SIGNED_IN = "signed-in"
    CROSS_SITE = "cross-site"
    TRAP = "trap"
    LOOP = "loop"
    VARIANT = "variant"
    LINKED_FILE = "linked-file"
    LENGTH = "length"
    NESTING = "nesting"
    SITEMAPS = "sitemaps"
    MAX_PAGES = "max-pages"
    MAX_SIZE = "max-size"
    RETRIEVER = "retriever"


class Effect(Enum):
    """What a rule does to the verdict on a copy."""

    HARMLESS = auto()  # A reader would not miss what it leaves out.
    CHOSEN = auto()  # The user asked for that, so the copy is whole without it.
    CUTS = auto()  # It may leave out real parts of the site, which nobody chose.


class _Meaning(NamedTuple):
    """What a rule does to the verdict, and how it is explained."""

    effect: Effect
    # It follows both "3 URLs" and "it is", and names no flag, as `mirror ui` shows it too.
    reason: str
    flag: str = ""  # What includes such URLs.
    # For a rule that cuts: the options with which an update fetches the rest. They are empty if a
    # plain update may do, and None if there are none or they depend on the copy.
    lift: Mapping[str, Any] | None = None


_HARMLESS, _CHOSEN, _CUTS = Effect
_NO_ROBOTS = {"robots": False}
_MEANINGS: dict[str, _Meaning] = {
    Rule.MAILTO: _Meaning(_HARMLESS, "mailto"),
    Rule.DOMAIN: _Meaning(_HARMLESS, "not in the domain", "-H -D HOST"),
    Rule.EXCLUDED_DOMAIN: _Meaning(_CHOSEN, "in a domain that you excluded", "--exclude-domains="),
    Rule.EXTERNAL: _Meaning(_CHOSEN, "needed from another host", "--external-assets"),
    Rule.PARENT: _Meaning(_CHOSEN, "outside the start folder", "--parent"),
    Rule.LEVEL: _Meaning(_CUTS, "past the limit on depth", "-l inf", {"level": 0}),
    Rule.PAGE: _Meaning(_CHOSEN, "beyond the given pages", "--no-page"),
    Rule.DIRECTORY: _Meaning(
        _CHOSEN, "in a folder that you excluded", "--include-directories= --exclude-directories="
    ),
    Rule.REGEX: _Meaning(
        _CHOSEN, "refused by a regular expression", "--accept-regex= --reject-regex="
    ),
    Rule.NAME: _Meaning(_CHOSEN, "with a name that you excluded", "--accept= --reject="),
    Rule.REMOVED: _Meaning(_CHOSEN, "in a part that you removed from the copy"),
    Rule.ROBOTS: _Meaning(_CUTS, "forbidden by robots.txt", "--no-robots", _NO_ROBOTS),
    Rule.ROBOTS_DOWN: _Meaning(
        _CUTS, "on a host whose robots.txt could not be read", "--no-robots", {}
    ),
    Rule.NOFOLLOW: _Meaning(
        _CUTS,
        "linked only from pages that ask robots not to follow links",
        "--no-robots",
        _NO_ROBOTS,
    ),
    Rule.VIEW: _Meaning(
        _HARMLESS, "for editing, old versions, replying or counting visits", "--all-views"
    ),
    Rule.ACTION: _Meaning(_HARMLESS, "likely to sign out or change something on the site"),
    Rule.UNPROVEN: _Meaning(
        _HARMLESS, "asked for by a script, with nothing to show that it only reads"
    ),
    Rule.POST: _Meaning(_HARMLESS, "asked for by a POST that may change something"),
    Rule.SIGNED_IN: _Meaning(
        _CHOSEN, "behind a button, which is not pressed while signed in", "--explore"
    ),
    Rule.CROSS_SITE: _Meaning(_HARMLESS, "asked for by a frame from another site while signed in"),
    Rule.TRAP: _Meaning(
        _CUTS, "in a long series of pages that differ only in numbers", "--trap-limit 0"
    ),
    Rule.LOOP: _Meaning(
        _HARMLESS, "in an endless series that brought nothing new", "--trap-limit 0"
    ),
    Rule.VARIANT: _Meaning(
        _HARMLESS, "likely to show a saved page again, sorted or filtered", "--all-views"
    ),
    Rule.LINKED_FILE: _Meaning(
        _CUTS,
        "on another host, and too large to take unasked",
        "--max-file-size 1t",
        {"max_file_size": "1t"},
    ),
    Rule.LENGTH: _Meaning(_HARMLESS, "too long to ask for"),
    Rule.NESTING: _Meaning(_CUTS, "at the end of too long a chain of assets"),
    Rule.SITEMAPS: _Meaning(_CUTS, "named by too long a chain of sitemap indexes"),
    Rule.MAX_PAGES: _Meaning(_CUTS, "past the limit on pages", "--max-pages 0", {"max_pages": 0}),
    Rule.MAX_SIZE: _Meaning(
        _CUTS, "past the limit on a file's size", "--max-file-size 0", {"max_file_size": 0}
    ),
    Rule.RETRIEVER: _Meaning(_CHOSEN, "left out by the Retriever subclass"),
}

CUTTING = tuple(rule for rule, meaning in _MEANINGS.items() if meaning.effect is Effect.CUTS)
OF_REACH = (Rule.PAGE, Rule.PARENT, Rule.LEVEL)  # These belong to a start URL, and not to the copy.
# What `Filters.refusal` returns. With --prune, these take saved files out of the copy.
OF_FILTERS = (Rule.EXCLUDED_DOMAIN, Rule.DIRECTORY, Rule.REGEX, Rule.NAME)
OF_ROBOTS = (Rule.ROBOTS, Rule.ROBOTS_DOWN, Rule.NOFOLLOW)
UNSAFE = (Rule.ACTION, Rule.POST)  # We never advise asking for such a URL by name.


def name_of(rule: str) -> str:
    """A stored rule without its pattern."""
    return rule.partition(" ")[0]


def effect_of(rule: str) -> Effect:
    return _meaning(rule).effect


def lift_of(rule: str) -> Mapping[str, Any] | None:
    return _meaning(rule).lift


def explain(rule: str, count: int = 1, example: str = "") -> LeftOut:
    name, _, pattern = rule.partition(" ")
    meaning = _meaning(name)
    reason = f"{meaning.reason} ({pattern})" if pattern else meaning.reason
    return LeftOut(rule=name, reason=reason, flag=meaning.flag, count=count, example=example)


def _meaning(rule: str) -> _Meaning:
    """A newer version may have stored a rule that this one does not know."""
    return _MEANINGS.get(name_of(rule), _Meaning(_CHOSEN, name_of(rule)))
