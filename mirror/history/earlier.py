"""An earlier version of one page, as a file to read beside the copy.

Its links lead to today's files. A picture that has changed since is put into the page. It runs no
scripts, as those would be today's too.
"""

from dataclasses import replace

from mirror import limits, urls
from mirror.assets.words import when
from mirror.history import versions
from mirror.links.document import Document
from mirror.links.text import Edit
from mirror.model import Capture, Use
from mirror.offline import page as pages
from mirror.offline import security
from mirror.offline.convert import Places, References, Settings, data_url
from mirror.store.snapshot import Snapshot
from mirror.urls import naming
from mirror.urls.media import Kind

FOLDER = ".earlier"  # Hidden, so that programs which search a copy pass over what is outdated.
_BANNER = (
    '<div style="all:initial;display:block;position:fixed;z-index:2147483647;inset:auto 0 0;'
    'padding:10px 16px;background:#1b2230;color:#fff;font:15px/1.4 system-ui,sans-serif">'
    "This is an earlier version of this page, from {when}. Its links lead to today's pages.</div>"
)


def name_of(url: str, run: int) -> str:
    """Inside `_mirror/`."""
    return f"{FOLDER}/{run}-{naming.short_hash(url)}.html"


def page(copy: Snapshot, url: str, run: int) -> bytes | None:
    capture = versions.capture_after(copy, url, run)
    document = _as_shown(copy, capture) if capture and capture.kind is Kind.HTML else None
    if not (document and document.page):
        return None
    options = replace(copy.options, scripts="drop", external_assets=True)
    targets = {link: copy.place(link) for link in document.links}
    places = Places.of(f"{naming.ADDED}/{name_of(url, run)}", targets, {})
    references = References(places, Settings(urls.domain(copy.origin), options))

    def reference(link: str, use: int) -> str | None:
        picture = _changed_picture(copy, link, run) if Use.is_asset(use) else None
        return picture or references.map(link, use)

    markup = document.page.markup
    ended = next(each.at for each in copy.history.runs() if each.number == run)
    edits = [
        Edit(markup.head_start(), markup.head_start(), security.policy_tag(restricts_forms=True)),
        *pages.charset_edits(document),
        *document.edits(reference, lambda each: pages.adjust(each, options), blocks_files=True),
        Edit(markup.body_end(), markup.body_end(), _BANNER.format(when=when(ended))),
    ]
    return document.text.edited(edits)


def _as_shown(copy: Snapshot, capture: Capture) -> Document | None:
    rendered = copy.rendered(capture)
    return Document(rendered, capture.address, Kind.HTML) if rendered else copy.document(capture)


def _changed_picture(copy: Snapshot, link: str, run: int) -> str | None:
    then, now = versions.capture_after(copy, copy.key(link), run), copy.capture_at(link)
    if not then or not then.media_type.startswith("image/") or then.size > limits.INLINED_SIZE:
        return None
    data = None if now and now.digest == then.digest else copy.body(then)
    return data_url(then.media_type, data) if data else None
