"""What a frame shows in place of a page that the copy lacks.

It is a data: URL, so it needs no script, no file and no network. runtime/address.js makes the same.
"""

from html import escape
from urllib.parse import quote

PREFIX = "data:text/html;charset=utf-8;mirror=unsaved,"
TEMPLATE = (
    "<!doctype html><title>Not in this copy</title>"
    "<body style='margin:0;padding:12px;font:15px/1.4 system-ui,sans-serif;"
    "background:Canvas;color:CanvasText;overflow-wrap:anywhere'>"
    "This part of the page is not in the copy. It is on the web:<br>"
    "<a href='{url}' target=_blank rel=noreferrer>{url}</a>"
)


def for_frame(url: str) -> str:
    """The fragment says what was there."""
    page = TEMPLATE.format(url=escape(url))
    return f"{PREFIX}{quote(page, safe=':/;=,')}#{url}"
