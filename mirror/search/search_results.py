"""The page of results that `mirror serve` sends."""

from collections.abc import Callable, Sequence

from mirror import assets
from mirror.assets import Html, tag
from mirror.search.search import Hit


def render(query: str, hits: Sequence[Hit], href: Callable[[Hit], str]) -> str:
    """A whole page that needs no other file. Its form asks the same address again, with `q`."""
    query = query.strip()
    if hits:
        status = "The best matches come first." if hits[1:] else "1 page found."
    else:
        status = "No page has all of these words." if query else ""
    page = assets.fill(
        "search.html",
        title=f"{query} – Search" if query else "Search",
        heading="Search this copy",
        links="",
        style=assets.style("search.css"),
        query=query,
        status=status,
        results=Html.of(*(_result(hit, href(hit)) for hit in hits)),
        scripts="",
    )
    return page.encoded().decode()


def _result(hit: Hit, href: str) -> Html:
    pieces = (tag("mark", text) if matched else text for text, matched in hit.snippet)
    return tag(
        "li",
        tag("a", hit.title, href=href, dir="auto"),
        tag("div.where", hit.path),
        tag("p", *pieces, dir="auto"),
    )
