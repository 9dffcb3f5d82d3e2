"""From file:// a script can load other scripts but can read no file.

So a file that a script may read or import gets a sidecar: a script that hands its content to the
runtime. That doubles the file, so the larger a kind of file is, the more evidence it needs.
"""

import base64
import hashlib

from mirror import limits
from mirror.links.document import Document
from mirror.links.text import splice
from mirror.model import UNCONVERTED, Capture, Use
from mirror.offline.convert import CONVERTER_VERSION
from mirror.offline.table import call
from mirror.store.snapshot import Snapshot
from mirror.urls import media
from mirror.urls.media import Kind

_SHOWN_NOT_READ = ("image/", "font/", "video/", "application/font")
_DATA_TYPES = ("json", "/xml", "csv", "yaml", "markdown", "separated-values", "mpegurl", "wasm")
_SMALL = limits.MB


def name_of(capture: Capture) -> str:
    """Named for its content, so that one which exists is current. Nothing if it is too large."""
    if capture.size > limits.SCRIPT_DATA_SIZE:
        return ""
    facts = f"{CONVERTER_VERSION} {capture.digest} {capture.address} {capture.media_type}"
    return hashlib.sha256(facts.encode()).hexdigest()[:16]


def is_needed(capture: Capture) -> bool:
    uses, kind, is_small = capture.uses, capture.kind, capture.size <= _SMALL
    if Use.is_blocking(uses):
        return True
    if capture.has_runtime:  # Such a page hands over its own text.
        return False
    if kind is Kind.SVG:  # Libraries swap an icon's <img> for its markup.
        return bool(Use.is_data(uses) or (Use.is_asset(uses) and capture.size <= _SMALL // 16))
    if capture.media_type.startswith(_SHOWN_NOT_READ):
        return Use.is_fetched(uses)
    if capture.media_type.startswith("audio/"):  # Web Audio decodes short sounds from their bytes.
        return Use.is_fetched(uses) or bool(Use.is_data(uses) and is_small)
    if Use.is_data(uses) or Use.is_module(uses):
        return True
    if kind in media.PAGES:
        return Use.is_possible_page(uses)
    is_data = capture.media_type.endswith(_DATA_TYPES)
    return is_small and kind is not Kind.SCRIPT and bool(is_data or Use.is_asset(uses))


def make(copy: Snapshot, name: str, capture: Capture, document: Document | None = None) -> bytes:
    record = {"type": capture.media_type}
    if capture.kind is Kind.SCRIPT and capture.conversion != UNCONVERTED:
        document = document or copy.document(capture)
    else:
        document = None
    if document and (script := document.script):
        data = splice(script.text, script.edits(capture.address)).encode("utf-8", "replace")
    else:
        if (body := copy.body(capture, checks_digest=True)) is None:
            raise FileNotFoundError(capture.path)  # An altered file is as good as gone.
        data = body
        if capture.charset:
            record["type"] += f"; charset={capture.charset}"
    try:
        record["text"] = data.decode()
    except UnicodeDecodeError:
        record["base64"] = base64.b64encode(data).decode()
    return call("sidecar", name, record)
