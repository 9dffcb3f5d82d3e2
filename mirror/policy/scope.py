"""Which URLs belong in the copy."""

from collections.abc import Mapping, Sequence

from mirror import limits, urls
from mirror.model import Use
from mirror.options import Options
from mirror.policy import sending, views
from mirror.policy.filters import Filters, in_domains
from mirror.policy.reach import Reach, is_within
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

    def __init__(
        self, options: Options, starts: Mapping[str, Reach], removed: Sequence[str] = ()
    ) -> None:
        self._options = options
        self._filters = Filters(options)
        self._removed = [_place(url) for url in removed]
        self.domain = urls.domain(next(iter(starts)))
        self._login = Login(may_press=options.explore is True, may_edit=options.all_views)
        self._domains = set(map(urls.domain, starts))
        self._asset_hosts: set[str] = set()
        self._is_guest = False  # On an unrelated host, where the start URL led.
        # Depths count towards the greatest limit, so a start with a lower one begins deeper.
        self.deepest = max(reach.level for reach in starts.values())
        self._reaches: dict[str, Reach] = {}
        self._folders: dict[str, bool] = {}  # Where links are followed, and whether at any depth.
        self._base = "/"  # The first start URL's folder.
        for url, reach in starts.items():
            self._add_start(url, reach)

    @property
    def follows_links(self) -> bool:
        return bool(self._folders)

    def depth_of_start(self, url: str) -> int:
        return self.deepest - self._reach_at(url).level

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
        reach = self._reach_at(old)
        self._domains.add(urls.domain(new))
        if self._is_guest:
            if (path := _own_path(new)) != "/":
                self._add_start(new, reach, folder=path)
            return
        if reach.no_parent and urls.path(new) == urls.path(old) + "/":
            self._drop_start(old)  # It named a folder, and not a page in the folder above.
        self._add_start(new, reach)

    def move_to(self, old: str, new: str) -> str:
        """The only start URL leads to another domain. Returns the path we keep to, if any.

        On an unrelated host it is often one profile among millions.
        """
        reach, was, self.domain = self._reach_at(old), self.domain, urls.domain(new)
        self._domains = {self.domain}
        related = f".{self.domain}".endswith(f".{was}") or f".{was}".endswith(f".{self.domain}")
        path = _own_path(new)
        self._is_guest = path != "/" and (self._is_guest or not related)
        self._folders.clear()
        self._add_start(new, reach, folder=path if self._is_guest else None)
        return path if self._is_guest else ""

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
        elif (
            Use.is_link(use) and not Use.is_needed(use) and self._is_linked_file(url, use, referrer)
        ):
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
            rule = self.exclusion(url) or self._sending_refusal(url, use, referrer)
        return (0, rule) if rule else (use, None)

    def section(self, url: str) -> str:
        """A folder under the start URL's, a program that takes a query, or another host."""
        if not self.is_own(url):
            return urls.authority(url)
        path = urls.path(url)
        base = self._base if path.startswith(self._base) else "/"
        first, slash, _ = path[len(base) :].partition("/")
        return base + first + slash if slash or "?" in url else base

    def exclusion(self, url: str) -> Rule | None:
        """The user's rule that keeps a URL out, whatever refers to it. --prune goes by this too."""
        if self._removed and is_within(_place(url), self._removed):
            return Rule.REMOVED
        return self._filters.refusal(url)

    def _reach_at(self, url: str) -> Reach:
        return self._reaches.get(_place(url)) or next(iter(self._reaches.values()))

    def _add_start(self, url: str, reach: Reach, folder: str | None = None) -> None:
        self._reaches[_place(url)] = reach
        if len(self._reaches) == 1:
            self._base = urls.path(urls.folder(url))
        if folder is None:
            folder = urls.path(urls.folder(url)) if reach.no_parent else "/"
        if not reach.page:
            place = urls.domain(url) + folder
            self._folders[place] = self._folders.get(place, False) or not reach.level

    def _drop_start(self, url: str) -> None:
        """Its folder goes too, unless another start has it."""
        self._reaches.pop(_place(url), None)
        folder = urls.domain(url) + urls.path(urls.folder(url))
        for place, reach in self._reaches.items():
            end = place.partition("?")[0].rfind("/") if reach.no_parent else place.find("/")
            if not reach.page and place[: end + 1] == folder:
                return
        self._folders.pop(folder, None)

    def _sending_refusal(self, url: str, use: int, page: str) -> Rule | None:
        is_cross_site = Use.is_third_party(use) and not Use.is_link(use) and self.is_own(url)
        return sending.refusal(url, Initiator.of(use), self._login, is_cross_site, page)

    def _link_refusal(self, url: str, use: int, depth: int) -> Rule | None:
        options = self._options
        if self.is_own(url):
            at_any_depth = self._folders_holding(url)
        elif Use.is_foreign_file(use) or self._spans_to(url):
            at_any_depth = list(self._folders.values())
        else:
            return Rule.DOMAIN
        if not at_any_depth:
            return Rule.PARENT if self._folders else Rule.PAGE
        if depth > self.deepest and not any(at_any_depth):
            return Rule.LEVEL
        if Use.is_nofollow(use) and options.robots:
            return Rule.NOFOLLOW
        return Rule.VIEW if not options.all_views and views.is_view(url, depth) else None

    def _spans_to(self, url: str) -> bool:
        options = self._options
        return options.span_hosts and (not options.domains or in_domains(url, options.domains))

    def _is_linked_file(self, url: str, use: int, referrer: str) -> bool:
        """`net/download.py` leaves the body unread if the answer turns out to be a page."""
        options = self._options
        is_named_so = urls.extension(url) in _LINKED_FILES
        if not (is_named_so or (Use.may_be_file(use) and is_nameless(url))) or self._spans_to(url):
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

    def _folders_holding(self, url: str) -> list[bool]:
        """For each start's folder that a URL is in, whether it has no limit on depth."""
        domain = urls.domain(url)
        if self._folders.get(f"{domain}/"):
            return [True]
        place = f"{domain}{urls.path(url)}/"
        folders = (place[: at + 1] for at, character in enumerate(place) if character == "/")
        return [self._folders[folder] for folder in folders if folder in self._folders]


def is_nameless(url: str) -> bool:
    """Whether a URL says nothing of its type: it has no ending, and does not name a folder."""
    return not urls.extension(url) and not urls.path(url).endswith("/")


def _own_path(url: str) -> str:
    return urls.path(urls.folder(url) if urls.extension(url) else url).rstrip("/") + "/"


def _place(url: str) -> str:
    """The same for each alias of a URL."""
    return urls.domain(url) + urls.target(url)
