"""What keeps an opened copy from calling the network: a content security policy.

The runtime steers a page's scripts away from the network, but a script can get round it. The
browser enforces the policy whatever a script does.
"""

import re

from mirror import urls
from mirror.links.document import Document
from mirror.links.html import Page
from mirror.links.text import Edit
from mirror.model import Use
from mirror.options import Options
from mirror.urls.media import Kind

_LOADS = "default-src 'self' file: data: blob: about: 'unsafe-inline' 'unsafe-eval'"
_FORMS = "form-action 'self' file: about: javascript:"
# These search text in lower case. Each begins with plain text, which is far quicker to search for.
_SCRIPT = re.compile(r"<(?:\w++:)?script")
_HANDLER = re.compile(r"on(?<=[\s\"'/]on)[a-z]{3,20}\s*=")
_STYLE = re.compile(r"style\s*=")
_LOADING_TAG = re.compile(
    r"<(?:\w++:)?(?:link|style|i?frame|object|embed|svg|math|template|video|audio|\?xml-stylesheet)"
)
_XHTML = "http://www.w3.org/1999/xhtml"


def policy_tag(restricts_forms: bool) -> str:
    policy = f"{_LOADS}; {_FORMS}" if restricts_forms else _LOADS
    return f'<meta http-equiv="Content-Security-Policy" content="{policy}"/>'


def edits(document: Document, page: Page, options: Options) -> list[Edit]:
    """For a document that does not get the runtime, which brings the policy with it."""
    if document.kind is Kind.SVG:
        return _drawing_edits(page, options)
    if not (_may_load(page) or _may_run_code(page)):
        return []  # It has only text, links and images, and conversion has seen to all of those.
    # Only code can send a form with no click, and a reader's own click may leave.
    runs_code = options.scripts != "drop" and bool(page.all("form")) and _may_run_code(page)
    if options.scripts == "keep" and page.has_scripts:
        return []  # The user has asked for them as they are.
    if not options.external_assets and _names_other_hosts(document):
        return []  # The user has asked for those to stay on the web.
    at = page.markup.head_start()
    return [Edit(at, at, policy_tag(restricts_forms=runs_code))]


def _drawing_edits(page: Page, options: Options) -> list[Edit]:
    """Chromium and WebKit take a policy from an XHTML head at the top of a drawing."""
    if options.scripts == "keep" or not (
        _may_run_code(page) or "foreignObject" in page.markup.text
    ):
        return []
    at = page.markup.root_start()
    head = f'<head xmlns="{_XHTML}">{policy_tag(restricts_forms=True)}</head>'
    return [] if at is None else [Edit(at, at, head)]


def _may_run_code(page: Page) -> bool:
    text = page.markup.text.lower()
    return bool(_SCRIPT.search(text) or "javascript:" in text or _HANDLER.search(text))


def _may_load(page: Page) -> bool:
    text = page.markup.text.lower()
    return bool(_LOADING_TAG.search(text) or _STYLE.search(text))


def _names_other_hosts(document: Document) -> bool:
    """Whether a page, or a style sheet of its, may load something from another host."""
    own = urls.domain(document.url)
    for url, use in document.links.items():
        if Use.is_needed(use) and (urls.domain(url) != own or urls.extension(url) == ".css"):
            return True
    return False
