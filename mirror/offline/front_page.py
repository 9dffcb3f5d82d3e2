"""`index.html` at the top of a copy whose site has none there. It leads to the start page."""

from html import escape

from mirror.store.store import Store
from mirror.store.tree import FRONT_PAGE, FRONT_PAGE_MARK
from mirror.urls import naming


def write(store: Store) -> None:
    if store.home in ("", FRONT_PAGE) or store.tree.occupied(FRONT_PAGE, as_folder=False):
        return
    href = escape(naming.relative("", store.home))
    page = (
        f'<meta charset="utf-8"><meta http-equiv="refresh" content="0; url={href}">\n'
        f'<title>Start page</title><a href="{href}">Open the start page</a>\n'
    )
    store.tree.put_front_page(FRONT_PAGE_MARK + page.encode())
