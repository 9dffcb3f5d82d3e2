"""What a response is. The table is ours because the standard library's differs by machine."""

import re
from enum import StrEnum
from functools import lru_cache

from mirror import urls
from mirror.urls.conventions import SERVER_SIDE


class Kind(StrEnum):
    """How a body is read."""

    HTML = "html"
    XHTML = "xhtml"
    SVG = "svg"
    CSS = "css"
    SCRIPT = "script"
    MANIFEST = "manifest"
    JSON = "json"
    XML = "xml"
    OTHER = "other"


HTML = "text/html"
BINARY = "application/octet-stream"
MANIFEST = "application/manifest+json"
PAGES = frozenset({Kind.HTML, Kind.XHTML})
# The browsable file may differ from the response, so the original is kept in the journal.
REWRITTEN = PAGES | {Kind.SVG, Kind.CSS, Kind.SCRIPT, Kind.MANIFEST}

EXTENSIONS: dict[str, tuple[str, ...]] = {
    HTML: (".html", ".htm"),
    "application/xhtml+xml": (".xhtml", ".xht"),
    "text/css": (".css",),
    "text/javascript": (".js", ".mjs", ".cjs"),
    "application/json": (".json", ".map"),
    MANIFEST: (".webmanifest",),
    "application/xml": (".xml",),
    "application/rss+xml": (".xml", ".rss"),
    "application/atom+xml": (".xml", ".atom"),
    "image/svg+xml": (".svg",),
    "image/png": (".png",),
    "image/jpeg": (".jpg", ".jpeg"),
    "image/gif": (".gif",),
    "image/webp": (".webp",),
    "image/avif": (".avif",),
    "image/bmp": (".bmp",),
    "image/x-icon": (".ico",),
    "font/woff2": (".woff2",),
    "font/woff": (".woff",),
    "font/ttf": (".ttf",),
    "font/otf": (".otf",),
    "video/mp4": (".mp4", ".m4v"),
    "video/webm": (".webm",),
    "audio/mpeg": (".mp3",),
    "audio/mp4": (".m4a",),
    "audio/ogg": (".ogg", ".oga", ".opus"),
    "audio/wav": (".wav",),
    "application/pdf": (".pdf",),
    "application/zip": (".zip",),
    "application/gzip": (".gz", ".tgz"),
    "application/epub+zip": (".epub",),
    "application/wasm": (".wasm",),
    "text/vtt": (".vtt",),
    "text/csv": (".csv",),
    "text/calendar": (".ics",),
    "text/markdown": (".md",),
    "text/plain": (".txt",),
}
_ALIASES = {
    "application/javascript": "text/javascript",
    "application/x-javascript": "text/javascript",
    "application/ecmascript": "text/javascript",
    "text/ecmascript": "text/javascript",
    "text/xml": "application/xml",
    "text/json": "application/json",
    "application/x-gzip": "application/gzip",
    "image/vnd.microsoft.icon": "image/x-icon",
    "image/jpg": "image/jpeg",
}
_BY_EXTENSION = {ext: name for name, exts in reversed(EXTENSIONS.items()) for ext in exts}
_KINDS = {
    HTML: Kind.HTML,
    "application/xhtml+xml": Kind.XHTML,
    "image/svg+xml": Kind.SVG,
    "text/css": Kind.CSS,
    "text/javascript": Kind.SCRIPT,
    MANIFEST: Kind.MANIFEST,
    "application/json": Kind.JSON,
    "application/xml": Kind.XML,
    "application/rss+xml": Kind.XML,
    "application/atom+xml": Kind.XML,
}
PAGE_TYPES = tuple(name for name, kind in _KINDS.items() if kind in PAGES)
_SIGNATURES = {
    b"%PDF-": "application/pdf",
    b"\x89PNG\r\n": "image/png",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
    b"\xff\xd8\xff": "image/jpeg",
    b"PK\x03\x04": "application/zip",
    b"\x1f\x8b\x08": "application/gzip",
}
_MARKUP = re.compile(
    rb"(\xef\xbb\xbf)?\s*<(!doctype html|!--|(html|head|body|script|title|meta|div|h1|p|a)[\s>])",
    re.I,
)
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1a\x1c-\x1f]")
_CHARSET = re.compile(r";\s*charset\s*=\s*[\"']?([\w.:-]+)", re.I)


def kind_of(media_type: str) -> Kind:
    return _KINDS.get(media_type, Kind.OTHER)


def is_text(media_type: str) -> bool:
    is_scanned = kind_of(media_type) in REWRITTEN
    return is_scanned or media_type.startswith("text/") or media_type.endswith(("json", "xml"))


def is_playlist(url: str, media_type: str) -> bool:
    return media_type.endswith("mpegurl") or urls.extension(url) in (".m3u", ".m3u8")


@lru_cache(maxsize=256)
def declared(content_type: str) -> str:
    name = re.split("[;,]", content_type)[0].strip().lower()
    return _ALIASES.get(name, name) if re.fullmatch(r"[\w.+-]+/[\w.+-]+", name, re.A) else ""


@lru_cache(maxsize=256)
def charset(content_type: str) -> str:
    match = _CHARSET.search(content_type)
    return match[1] if match else ""


def expected(url: str) -> str:
    """The type that a URL suggests before it has been fetched."""
    extension = urls.extension(url)
    if not extension or extension in SERVER_SIDE:
        return HTML
    return _BY_EXTENSION.get(extension, BINARY)


def classify(url: str, content_type: str, head: bytes) -> str:
    """The type to treat a response as, given its first bytes: servers often mislabel."""
    name = declared(content_type)
    if name in (HTML, ""):
        if sniffed := _binary_type(head, content_type):
            return sniffed
        if name or _MARKUP.match(head):
            return HTML
        return _BY_EXTENSION.get(urls.extension(url), "text/plain")
    if name in ("text/plain", BINARY):
        suggested = _BY_EXTENSION.get(urls.extension(url), name)
        if kind_of(suggested) not in (Kind.OTHER, *PAGES):
            name = suggested
    if name == "application/json" and urls.path(url).endswith(("manifest.json", ".webmanifest")):
        return MANIFEST
    return name


def _binary_type(head: bytes, content_type: str) -> str:
    for signature, name in _SIGNATURES.items():
        if head.startswith(signature):
            return name
    if head.startswith((b"\xff\xfe", b"\xfe\xff")) or "utf-16" in content_type.lower():
        return ""
    sample = head[:1024]
    # A stray control byte does not make a page binary, but one in twenty does.
    return BINARY if len(_CONTROL.findall(sample)) * 20 > len(sample) + 40 else ""
