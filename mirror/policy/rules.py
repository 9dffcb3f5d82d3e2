"""Every reason to leave a URL out, in words, with the flag that would include it."""

from enum import StrEnum

from mirror.events import LeftOut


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
    ROBOTS = "robots"
    ROBOTS_DOWN = "robots-down"
    NOFOLLOW = "nofollow"
    VIEW = "view"
    ACTION = "action"
    UNPROVEN = "unproven"
    SIGNED_IN = "signed-in"
    CROSS_SITE = "cross-site"
    TRAP = "trap"
    VARIANT = "variant"
    LINKED_FILE = "linked-file"
    LENGTH = "length"
    NESTING = "nesting"
    SITEMAPS = "sitemaps"
    MAX_PAGES = "max-pages"
    MAX_SIZE = "max-size"
    RETRIEVER = "retriever"


# These cut a copy short, though nobody chose the parts that it lacks.
CUTTING = (Rule.MAX_PAGES, Rule.MAX_SIZE, Rule.LEVEL, Rule.ROBOTS, Rule.ROBOTS_DOWN, Rule.NOFOLLOW)
# These leave out no part of the site that a reader would miss.
HARMLESS = (
    Rule.DOMAIN,
    Rule.VIEW,
    Rule.ACTION,
    Rule.UNPROVEN,
    Rule.CROSS_SITE,
    Rule.TRAP,
    Rule.VARIANT,
    Rule.LENGTH,
)

_WORDS: dict[str, tuple[str, str]] = {
    Rule.MAILTO: ("mailto", ""),
    Rule.DOMAIN: ("not in the domain", "-H -D HOST"),
    Rule.EXCLUDED_DOMAIN: ("in a domain that --exclude-domains names", "--exclude-domains ''"),
    Rule.EXTERNAL: ("needed from another host", "--external-assets"),
    Rule.PARENT: ("outside the start folder", "--parent"),
    Rule.LEVEL: ("deeper than -l allows", "-l inf"),
    Rule.PAGE: ("beyond the given pages", "--no-page"),
    Rule.DIRECTORY: ("in a folder that -I or -X leaves out", "-I '' -X ''"),
    Rule.REGEX: ("refused by a regular expression", "--accept-regex '' --reject-regex ''"),
    Rule.NAME: ("named so that -A or -R leaves it out", "-A '' -R ''"),
    Rule.ROBOTS: ("forbidden by robots.txt", "--no-robots"),
    Rule.ROBOTS_DOWN: ("on a host whose robots.txt could not be read", "--no-robots"),
    Rule.NOFOLLOW: ("linked only from pages that ask robots not to follow links", "--no-robots"),
    Rule.VIEW: ("for editing, old versions, replying or counting visits", "--all-views"),
    Rule.ACTION: ("likely to sign out or change something on the site", ""),
    Rule.UNPROVEN: ("asked for by a script, with nothing to show that it only reads", ""),
    Rule.SIGNED_IN: ("behind a button, which is not pressed while signed in", "--explore"),
    Rule.CROSS_SITE: ("asked for by a frame from another site while signed in", ""),
    Rule.TRAP: ("in an endless series that brought nothing new", "--trap-limit 0"),
    Rule.VARIANT: ("likely to show a saved page again, sorted or filtered", "--all-views"),
    Rule.LINKED_FILE: ("on another host, and too large to take unasked", "--max-file-size"),
    Rule.LENGTH: ("too long to ask for", ""),
    Rule.NESTING: ("at the end of too long a chain of assets", ""),
    Rule.SITEMAPS: ("named by too long a chain of sitemap indexes", ""),
    Rule.MAX_PAGES: ("past --max-pages", "a higher --max-pages"),
    Rule.MAX_SIZE: ("larger than --max-file-size", "a higher --max-file-size"),
    Rule.RETRIEVER: ("left out by the Retriever subclass", ""),
}


def explain(rule: str, count: int = 1, example: str = "") -> LeftOut:
    name, _, pattern = rule.partition(" ")
    reason, flag = _WORDS.get(name, (name, ""))
    reason = f"{reason} ({pattern})" if pattern else reason
    return LeftOut(rule=name, reason=reason, flag=flag, count=count, example=example)
