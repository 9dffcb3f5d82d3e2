"""Rules that judge a URL alone, whatever it is wanted for. wget's filters keep wget's meanings."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from urllib.parse import unquote

from mirror import urls
from mirror.options import Options, values
from mirror.policy.rules import Rule
from mirror.urls import media

_GLOB = re.compile(r"[*?\[\]]")


def in_domains(url: str, domains: Iterable[str]) -> bool:
    """By whole labels: `example.org` covers `a.example.org` but not `myexample.org`."""
    host = "." + urls.hostname(url)
    return any(host.endswith("." + name.lower().strip(".")) for name in domains)


class Filters:
    """The options -A, -R, -I, -X, the regular expressions and --exclude-domains."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._accept = values.pattern(options.accept_regex) if options.accept_regex else None
        self._reject = values.pattern(options.reject_regex) if options.reject_regex else None

    def refusal(self, url: str) -> Rule | None:
        options = self._options
        if options.exclude_domains and in_domains(url, options.exclude_domains):
            return Rule.EXCLUDED_DOMAIN
        if options.include_directories and not self._under(url, options.include_directories):
            return Rule.DIRECTORY
        if options.exclude_directories and self._under(url, options.exclude_directories):
            return Rule.DIRECTORY
        if self._accept and not self._accept.search(url):
            return Rule.REGEX
        if self._reject and self._reject.search(url):
            return Rule.REGEX
        # What may be a page is fetched for its links, and `keeps` judges it afterwards.
        if (options.accept or options.reject) and media.expected(url) != media.HTML:
            return None if self.keeps(unquote(urls.path(url).rpartition("/")[2])) else Rule.NAME
        return None

    def keeps(self, *names: str) -> bool:
        """Whether -A and -R let a file stay, given the names that it goes by."""
        accept, reject = self._options.accept, self._options.reject
        if accept and not any(self._named(name, accept) for name in names):
            return False
        return not (reject and any(self._named(name, reject) for name in names))

    def _named(self, name: str, patterns: Iterable[str]) -> bool:
        name = self._cased(name)
        return any(
            fnmatchcase(name, pattern) if _GLOB.search(pattern) else name.endswith(pattern)
            for pattern in map(self._cased, patterns)
        )

    def _under(self, url: str, folders: Iterable[str]) -> bool:
        parts = self._cased(unquote(urls.path(url))).split("/")[1:-1]
        for folder in folders:
            wanted = [part for part in self._cased(unquote(folder)).split("/") if part]
            if len(wanted) <= len(parts) and all(map(fnmatchcase, parts, wanted)):
                return True
        return False

    def _cased(self, text: str) -> str:
        return text.lower() if self._options.ignore_case else text
