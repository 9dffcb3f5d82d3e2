"""Which URLs belong in the copy."""

from collections.abc import Sequence

from mirror import limits, urls
from mirror.model import Use
from mirror.options import Options
from mirror.policy import sending, views
from mirror.policy.filters import Filters, in_domains
from mirror.policy.rules import Rule
from mirror.policy.sending import Initiator, Login
from mirror.urls import media

# What a page offers to read, see or hear. Programs and disk images are not part of a site.
_LINKED_FILES = frozenset(
    """.pdf .epub .djvu .ps .rtf .txt .csv .tsv .doc .docx .xls .xlsx .ppt .pptx .odt .ods .odp
    .jpg .jpeg .png .gif .webp .avif .svg .tif .tiff .bmp .mp3 .m4a .ogg .opus .wav .flac
    .mp4 .m4v .mov .webm .zip .gpx .kml .ics .ipynb""".split()  # noqa: SIM905
)


class Scope:
    """Judges each link by the start URLs, the options and what may be sent."""

    def __init__(self, options: Options, starts: Sequence[str]) -> None:
        self._options = options
        self._filters = Filters(options)
        self.domain = urls.domain(starts[0])
        self._login = Login(may_press=options.explore is True, may_edit=options.all_views)
        self._domains = set(map(urls.domain, starts))
        self._folders = set(map(_folder, starts)) if options.no_parent else set()
        self._asset_hosts: set[str] = set()
        self._is_guest = False  # On an unrelated host, where the start URL led.

    def is_own(self, url: str) -> bool:
        return urls.domain(url) in self._domains

    @property
    def is_signed_in(self) -> bool:
        return self._login.is_signed_in

    @property
    def may_press(self) -> bool:
        """Whether a browser may use a page's controls."""
        return self._login.may_press or not self._login.is_signed_in

    def sign_in(self) -> None:
        self._login = self._login._replace(is_signed_in=True)

    def keeps(self, url: str, preferred: str, uses: int) -> bool:
        """Whether a response gets a file, or is wanted only for its links."""
        if self._options.dry_run or uses == Use.SITEMAP:
            return False
        if not (self._options.accept or self._options.reject):
            return True
        own, local = urls.path(url).rpartition("/")[2], preferred.rpartition("/")[2]
        return self._filters.keeps(own or "index.html", local)

    def start_moved(self, old: str, new: str) -> None:
        """A start URL redirects, and its target is as much the start as it was."""
        self._domains.add(urls.domain(new))
        if self._is_guest:
            if (path := _own_path(new)) != "/":
                self._folders.add(urls.domain(new) + path)
        elif self._folders:
            if urls.path(new) == urls.path(old) + "/":
                self._folders.discard(_folder(old))
            self._folders.add(_folder(new))

    def move_to(self, new: str) -> str:
        """The only start URL leads to another domain. Returns the path we keep to, if any.

        On an unrelated host it is often one profile among millions.
        """
        old, self.domain = self.domain, urls.domain(new)
        self._domains = {self.domain}
        related = f".{self.domain}".endswith(f".{old}") or f".{old}".endswith(f".{self.domain}")
        path = _own_path(new)
        self._is_guest = path != "/" and (self._is_guest or not related)
        if self._is_guest:
            self._folders = {self.domain + path}
            return path
        self._folders = {_folder(new)} if self._options.no_parent else set()
        return ""

    def judge(self, url: str, use: int, depth: int, referrer: str) -> tuple[int, Rule | None]:
        """The uses for which a URL is wanted; or none, and the rule if one refused it."""
        if url.startswith("mailto:"):
            return 0, Rule.MAILTO
        if Use.is_dropped(use):
            return 0, Rule.RETRIEVER if Use.is_certain(use) else None
        if len(url) > limits.URL_LENGTH:
            return 0, Rule.LENGTH
        if Use.is_beacon(use) and self._options.all_views:
            use |= Use.ASSET
        rule = None
        if self.is_own(url):
            use = Use.without(use, Use.FOREIGN)  # Another host has redirected to ours.
        elif Use.is_link(use) and not Use.is_needed(use) and self._is_linked_file(url, referrer):
            use |= Use.FOREIGN
        if Use.is_navigation(use) and (rule := self._link_refusal(url, use, depth)):
            use = Use.without(use, Use.LINK, Use.POSSIBLE_PAGE, Use.SITEMAP, Use.FOREIGN)
        if Use.is_needed(use):
            rule = self._asset_refusal(url)
            if Use.is_asset(use) and not rule:
                self._asset_hosts.add(urls.domain(url))
        elif not Use.is_link(use):
            if not self._may_guess(url, use, referrer):
                return 0, rule or (Rule.VIEW if Use.is_beacon(use) else None)
            rule = None
        if rule is None and use != Use.SITEMAP:
            rule = self._filters.refusal(url) or self._sending_refusal(url, use)
        return (0, rule) if rule else (use, None)

    def _sending_refusal(self, url: str, use: int) -> Rule | None:
        is_cross_site = Use.is_third_party(use) and not Use.is_link(use) and self.is_own(url)
        return sending.refusal(url, Initiator.of(use), self._login, is_cross_site)

    def _link_refusal(self, url: str, use: int, depth: int) -> Rule | None:
        options = self._options
        if not self.is_own(url):
            if not (Use.is_foreign_file(use) or self._spans_to(url)):
                return Rule.DOMAIN
        elif self._folders and not self._is_under_start(url):
            return Rule.PARENT
        if options.page:
            return Rule.PAGE
        if 0 < options.level < depth:
            return Rule.LEVEL
        if Use.is_nofollow(use) and options.robots:
            return Rule.NOFOLLOW
        return Rule.VIEW if not options.all_views and views.is_view(url, depth) else None

    def _spans_to(self, url: str) -> bool:
        options = self._options
        return options.span_hosts and (not options.domains or in_domains(url, options.domains))

    def _is_linked_file(self, url: str, referrer: str) -> bool:
        options = self._options
        if urls.extension(url) not in _LINKED_FILES or self._spans_to(url):
            return False
        is_allowed = options.linked_files and options.external_assets and not options.domains
        return is_allowed and self.is_own(referrer)

    def _asset_refusal(self, url: str) -> Rule | None:
        if not self._options.external_assets and not self.is_own(url):
            return Rule.EXTERNAL
        return Rule.VIEW if not self._options.all_views and views.is_pixel(url) else None

    def _may_guess(self, url: str, use: int, referrer: str) -> bool:
        if not (
            Use.is_data(use) or Use.is_possible_page(use) or Use.is_sitemap(use)
        ) or views.is_view(url, depth=1):
            return False
        if self.is_own(url):
            return True
        # A bundle on a CDN finds its chunks beside itself, and a site keeps its files together.
        is_file = Use.is_data(use) and media.expected(url) != media.HTML
        is_likely = is_file and urls.domain(url) in self._asset_hosts
        is_beside = urls.origin(url) == urls.origin(referrer)
        return self._options.external_assets and bool(is_beside or is_likely)

    def _is_under_start(self, url: str) -> bool:
        place = urls.domain(url) + urls.path(url)
        if place + "/" in self._folders:
            return True
        ends = (at + 1 for at, character in enumerate(place) if character == "/")
        return any(place[:end] in self._folders for end in ends)


def _own_path(url: str) -> str:
    return urls.path(urls.folder(url) if urls.extension(url) else url).rstrip("/") + "/"


def _folder(url: str) -> str:
    return urls.domain(url) + urls.path(urls.folder(url))
