"""Which of a page's requests must not say where they come from."""

from collections.abc import Iterator

from mirror import urls
from mirror.links.html import Page
from mirror.links.markup import Element
from mirror.model import Links, Use

_WITHHOLDING = ("no-referrer", "never", "same-origin")
_POLICIES = frozenset(
    {*_WITHHOLDING, "no-referrer-when-downgrade", "origin", "origin-when-cross-origin"}
    | {"strict-origin", "strict-origin-when-cross-origin", "unsafe-url", "always", "default"}
)


def mark(links: Links, page: Page, header: str) -> Links:
    """An element's policy beats the page's <meta>, which beats the Referrer-Policy header."""
    metas = (meta.attr("content") or "" for meta in page.meta("name", "referrer"))
    general = _last_known(*header.split(","), *metas)
    # Selecting walks the whole tree, and few pages need it.
    own = dict(_of_elements(page)) if "referrer" in page.markup.text else {}
    if general not in _WITHHOLDING and not own:
        return links
    origin, marked = urls.origin(page.url), dict(links)
    for url, use in links.items():
        policy = own.get(url, general)
        is_spared = policy == "same-origin" and urls.origin(url) == origin
        if Use.is_certain(use) and policy in _WITHHOLDING and not is_spared:
            marked[url] |= Use.NO_REFERRER
    return marked


def _last_known(*policies: str) -> str:
    known = [policy for each in policies if (policy := each.strip().lower()) in _POLICIES]
    return known[-1] if known else ""


def _of_elements(page: Page) -> Iterator[tuple[str, str]]:
    for element in page.markup.select("[referrerpolicy], [rel~=noreferrer i]"):
        hides = "noreferrer" in (element.attr("rel") or "").lower().split()
        policy = "no-referrer" if hides else _last_known(element.attr("referrerpolicy") or "")
        for reference in _references(element) if policy else ():
            if url := urls.resolve(page.base, reference, page.encoding):
                yield url, policy


def _references(element: Element) -> Iterator[str]:
    """A superset, such as a srcset's widths too, as only known links are marked."""
    for name in element.attrs:
        value = element.attr(name) or ""
        if name.endswith("srcset"):
            yield from (word.rstrip(",") for word in value.split())
        elif name in ("src", "href") or name.startswith("data-"):
            yield value
