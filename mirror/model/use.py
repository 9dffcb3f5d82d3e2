"""How a URL is referred to. All the bit arithmetic on that is here."""

from typing import Final

Links = dict[str, int]
"""Each URL that a document refers to, with its use."""


class Use:
    """The ways of referring to a URL, which `|` combines, and the questions to ask of them.

    A use is a plain integer, as several are combined for every link and the journal stores them.
    """

    LINK: Final = 1
    ASSET: Final = 2  # Needed to show the page.
    FRAME: Final = 4  # A page inside the page.
    DATA: Final = 8  # A script may read it. With no other bit, it is a guess.
    POSSIBLE_PAGE: Final = 16  # A GET form, a menu or a script may lead there.
    INLINE: Final = 32  # file:// blocks it unless its content is put in the page.
    SCRIPT: Final = 64  # Run as a classic script.
    MODULE: Final = 128
    BEACON: Final = 1024  # An image too small to see, there to count visits.
    SITEMAP: Final = 2048
    IMPORTED: Final = 4096  # By an `import` statement, so it runs before the module that names it.
    OBSERVED: Final = 16384  # Only running a page in a browser showed it.
    FOREIGN: Final = 65536  # A linked file on a host whose pages are not taken.
    BLOCKING: Final = 1 << 21  # A script reads it at once, and cannot wait for it to be loaded.

    # Marks. These are said of one link, and not of its URL.
    NOFOLLOW: Final = 256  # The page asks robots not to follow it.
    DROPPED: Final = 512  # It is to be converted but not fetched, as a form's POST target is.
    REFRESH: Final = 8192  # The browser goes there with no click.
    NO_REFERRER: Final = 32768  # The page asks that the request not name it.
    THIRD_PARTY: Final = 1 << 20  # A frame from another site asks for it.
    MAYBE_FILE: Final = 1 << 22  # It is on another host, and only its answer can tell what it is.
    # For a request that a browser made, what started it. `policy/sending.py` decides by these.
    OPENED: Final = 1 << 17
    PRESSED: Final = 1 << 18
    UNPROVEN: Final = 1 << 19

    FETCHED: Final = DATA | INLINE  # A script is known to read its bytes.
    SPRITE: Final = ASSET | FETCHED  # Its parts are copied into the page.
    START: Final = LINK | SITEMAP  # A start URL may be either.

    _NEEDED: Final = ASSET | FRAME
    _CERTAIN: Final = LINK | _NEEDED
    _NAVIGATION: Final = LINK | POSSIBLE_PAGE
    _INITIATORS: Final = OPENED | PRESSED | UNPROVEN
    _PAGES_MARKS: Final = NOFOLLOW | DROPPED | NO_REFERRER
    _MARKS: Final = _PAGES_MARKS | REFRESH | THIRD_PARTY | MAYBE_FILE | _INITIATORS

    @staticmethod
    def is_link(use: int) -> bool:
        return bool(use & Use.LINK)

    @staticmethod
    def is_asset(use: int) -> bool:
        return bool(use & Use.ASSET)

    @staticmethod
    def is_frame(use: int) -> bool:
        return bool(use & Use.FRAME)

    @staticmethod
    def is_data(use: int) -> bool:
        return bool(use & Use.DATA)

    @staticmethod
    def is_possible_page(use: int) -> bool:
        return bool(use & Use.POSSIBLE_PAGE)

    @staticmethod
    def is_inlined(use: int) -> bool:
        return bool(use & Use.INLINE)

    @staticmethod
    def is_classic_script(use: int) -> bool:
        return bool(use & Use.SCRIPT)

    @staticmethod
    def is_module(use: int) -> bool:
        return bool(use & Use.MODULE)

    @staticmethod
    def is_beacon(use: int) -> bool:
        return bool(use & Use.BEACON)

    @staticmethod
    def is_sitemap(use: int) -> bool:
        return bool(use & Use.SITEMAP)

    @staticmethod
    def is_imported(use: int) -> bool:
        return bool(use & Use.IMPORTED)

    @staticmethod
    def is_observed(use: int) -> bool:
        return bool(use & Use.OBSERVED)

    @staticmethod
    def is_foreign_file(use: int) -> bool:
        return bool(use & Use.FOREIGN)

    @staticmethod
    def is_blocking(use: int) -> bool:
        return bool(use & Use.BLOCKING)

    @staticmethod
    def may_be_file(use: int) -> bool:
        return bool(use & Use.MAYBE_FILE)

    @staticmethod
    def is_nofollow(use: int) -> bool:
        return bool(use & Use.NOFOLLOW)

    @staticmethod
    def is_dropped(use: int) -> bool:
        return bool(use & Use.DROPPED)

    @staticmethod
    def is_refresh(use: int) -> bool:
        return bool(use & Use.REFRESH)

    @staticmethod
    def hides_referrer(use: int) -> bool:
        return bool(use & Use.NO_REFERRER)

    @staticmethod
    def is_third_party(use: int) -> bool:
        return bool(use & Use.THIRD_PARTY)

    @staticmethod
    def is_opened(use: int) -> bool:
        return bool(use & Use.OPENED)

    @staticmethod
    def is_pressed(use: int) -> bool:
        return bool(use & Use.PRESSED)

    @staticmethod
    def is_unproven(use: int) -> bool:
        return bool(use & Use.UNPROVEN)

    @staticmethod
    def is_needed(use: int) -> bool:
        """A page cannot be shown whole without it."""
        return bool(use & Use._NEEDED)

    @staticmethod
    def is_certain(use: int) -> bool:
        """It is no guess."""
        return bool(use & Use._CERTAIN)

    @staticmethod
    def is_navigation(use: int) -> bool:
        """A reader can go there."""
        return bool(use & Use._NAVIGATION)

    @staticmethod
    def has_initiator(use: int) -> bool:
        return bool(use & Use._INITIATORS)

    @staticmethod
    def is_shown_page(use: int) -> bool:
        return bool(use & (Use.LINK | Use.FRAME))

    @staticmethod
    def is_loaded(use: int) -> bool:
        """A page loads it, where a mere download is only linked to."""
        return bool(use & (Use._NEEDED | Use.DATA))

    @staticmethod
    def is_code(use: int) -> bool:
        return bool(use & (Use.SCRIPT | Use.MODULE))

    @staticmethod
    def may_be_page(use: int) -> bool:
        return bool(use & (Use._NAVIGATION | Use.FRAME))

    @staticmethod
    def is_fetched(use: int) -> bool:
        return use & Use.FETCHED == Use.FETCHED

    @staticmethod
    def is_in_markup(use: int) -> bool:
        return Use.is_certain(use) and not Use.has_initiator(use)

    @staticmethod
    def is_only_link(use: int) -> bool:
        return use & ~Use.SITEMAP == Use.LINK

    @staticmethod
    def adds_to(use: int, known: int) -> bool:
        """Whether a link uses its URL in a way that is not yet known."""
        return bool(use & ~known & ~Use._MARKS)

    @staticmethod
    def is_stronger(use: int, refused: int) -> bool:
        """Whether a link could be taken though another to the same URL was refused."""
        return Use.adds_to(use, refused) or bool(refused & Use._MARKS & ~use)

    @staticmethod
    def without(use: int, *ways: int) -> int:
        for way in ways:
            use &= ~way
        return use

    @staticmethod
    def without_marks(use: int) -> int:
        return use & ~Use._MARKS

    @staticmethod
    def with_initiator(use: int, initiator: int) -> int:
        return use & ~Use._INITIATORS | initiator

    @staticmethod
    def pages_marks(use: int) -> int:
        """The marks that a page's headers or a Retriever put on a link."""
        return use & Use._PAGES_MARKS

    @staticmethod
    def reading(use: int) -> int:
        """Only what says that a script reads it."""
        return use & Use.FETCHED

    @staticmethod
    def in_one_page(first: int, second: int) -> int:
        """Two references together. A form that posts to a page must not cancel a link to it."""
        return (first | second) & ~Use.DROPPED | first & second & Use.DROPPED


def merged_links(links: Links, more: Links) -> Links:
    """Both sets of links. A URL that markup refers to needs no other initiator."""
    merged = dict(links)
    for url, use in more.items():
        known = links.get(url, 0)
        merged[url] = known | use
        if Use.is_in_markup(known) or Use.is_in_markup(use):
            merged[url] = Use.without(Use.with_initiator(merged[url], 0), Use.THIRD_PARTY)
    return merged
