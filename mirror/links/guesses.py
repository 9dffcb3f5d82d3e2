"""Strings in scripts and JSON that look like files, and the URLs that they may stand for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mirror import urls
from mirror.links.calls import Call
from mirror.links.js import unescape
from mirror.model import Use
from mirror.urls import media
from mirror.urls.conventions import CACHE_BUSTER_NAME, SERVER_ENDING

_PICTURES = "png|jpe?g|gif|webp|avif|svg|ico"
_EXTENSION = re.compile(
    rf"\.(?:m?js|css|json|wasm|html?|{_PICTURES}|woff2?|ttf|otf|mp[34]|webm|ogg|wav|vtt|xml|txt"
    r"|csv|tsv|ya?ml|pdf|glb|gltf|geojson|topojson|bin|dat|m3u8|srt|m4a|sqlite3?|ktx2|hdr|swf|flv|JPE?G|GIF|PNG)"
    r"""(\?[\w=&.%~+-]{0,200})?(?=\\{0,3}["'`]|[#)?]|\\?&quot;| \d[\d.]{0,5}[wx])"""
)
# Matched against the text before an extension, reversed.
_NAME_BACKWARDS = re.compile(r"""([^\s"'`<>(){}|^*,;=$&]{1,400})(["'`}]|\(lru| ?,[wx]\d|;touq&)""")
_NAVIGATION = re.compile(
    r"""(?:location(?:\.href\s*=|\s*=|\.assign\(|\.replace\()|window\.open\()\s*"""
    r"""["']([^"'\s#]{1,400})(?:#[^"'\s]*)?["'](?!\s*\+)"""
)
# The end of a query whose value is added at run time, only to defeat caches.
_BUSTER = re.compile(rf"[?&]+(?:(?:{CACHE_BUSTER_NAME})=)?$", re.I)
_ADDRESS = re.compile(
    r"(?:(?:https?:)?//?|\.\.?/|\?\w+=)[\w%~?=&+,;:@./-]*"
    rf"|[\w%~./-]+(?:/|\.html?|{SERVER_ENDING})(?:\?[\w%~=&+,;:@./-]*)?"
)
_DRAWS = re.compile(r"Texture|WebGL|webgl|getImageData|toDataURL|createImageBitmap")
_PICTURE = re.compile(rf"\.({_PICTURES})(\?|$)")
_TEMPLATE = re.compile(r"template|partial|fragment|snippet|include|component|views?/", re.I)
_NOT_A_FILE = re.compile(r"\\|^(webpack:|node_modules/|@)|(^|/)\.[^/]*$")
_TELLING = re.compile(rf"/|\d.*\.|\.({_PICTURES}|wasm|woff2?)\b", re.I)
_MOST_PLAIN_NAMES = 30  # "Node.js" and "package.json" are more often words than files.
_MOST_ANCESTORS = 4
_LONGEST_NAME = 400


class Mention(NamedTuple):
    """A string that may name a file."""

    name: str
    use: int
    joined: bool = False  # Something is put in front of it at run time.


def mentions(text: str, is_code: bool = True) -> Iterator[Mention]:
    plain = 0
    # A canvas that holds an image from file:// cannot be read, nor can WebGL use the image.
    draws = is_code and bool(_DRAWS.search(text))
    for match in _EXTENSION.finditer(text):
        start = match.start()
        before = _NAME_BACKWARDS.match(text[max(0, start - 410) : start][::-1])
        if not before:
            continue
        name = unescape(re.sub(r"\\+(?=[/u])", r"\\", before[1][::-1])) + match[0]
        if _NOT_A_FILE.search(name):
            continue
        if not _TELLING.search(name):
            plain += 1
            if not is_code or plain > _MOST_PLAIN_NAMES:
                continue
        opening = start - before.end()
        joined = before[2] == "}" or "+" in text[max(0, opening - 2) : opening]
        is_page = match[0].startswith(".htm") and not _TEMPLATE.search(name)
        if is_page and not is_code and not name.startswith(("/", "http")):
            continue  # In data, that is markup or an index, relative to who knows what.
        if is_page:
            yield Mention(name, Use.POSSIBLE_PAGE, joined)
        elif draws and _PICTURE.search(name):
            yield Mention(name, Use.FETCHED, joined)
        else:
            yield Mention(name, Use.DATA, joined)


def addresses(values: Iterable[str]) -> Iterator[Mention]:
    """Those of the values that are a URL or a path, and nothing else."""
    for value in values:
        name = value.partition("#")[0]
        if 1 < len(name) <= _LONGEST_NAME and _ADDRESS.fullmatch(name):
            yield Mention(name, use_of(name))


def use_of(name: str) -> int:
    return Use.POSSIBLE_PAGE if media.expected(name) == media.HTML else Use.DATA


def loaded(calls: Iterable[Call]) -> Iterator[Mention]:
    """What code plainly reads, whether or not it looks like a file."""
    for call in calls:
        name = _BUSTER.sub("", call.reference)
        lacks_value = call.is_joined and (name.endswith("=") or call.reference[-1] not in "=?")
        if call.only_reads and "${" not in name and not lacks_value:
            yield Mention(name, Use.FETCHED)


def destinations(text: str) -> Iterator[Mention]:
    """Where code plainly sends the browser."""
    for match in _NAVIGATION.finditer(text):
        yield Mention(unescape(match[1]), Use.POSSIBLE_PAGE)


def without_actions(mentions: Iterable[Mention], calls: Sequence[Call]) -> Iterator[Mention]:
    """Leave out the names that code posts to, or asks for and ignores."""
    acting = {call.reference for call in calls if not call.only_reads}
    acting -= {call.reference for call in calls if call.only_reads}
    paths = {reference.partition("?")[0] for reference in acting}
    return (each for each in mentions if each.name.partition("?")[0] not in paths)


def ancestors(url: str) -> list[str]:
    """A URL's folder, the nearest ones above it, and the root."""
    root, folders = urls.origin(url) + "/", [urls.folder(url)]
    while folders[-1] != root and len(folders) < _MOST_ANCESTORS:
        folders.append(urls.folder(folders[-1][:-1]))
    return list(dict.fromkeys([*folders, root]))


def candidates(mention: Mention, bases: Sequence[str], scripts: Sequence[str]) -> Iterable[str]:
    """`bases` are tried in turn, unless the name shares its first folder with one of `scripts`."""
    name = re.sub(r"\?(.*[=&])?$", "", mention.name)  # The rest of such a query is added later.
    if name.startswith(("http:", "https:", "//", "?")) or (name[:1] == "/" and not mention.joined):
        bases = bases[:1]
    elif name.startswith(("./", "../")):
        bases = bases[: 1 if name.endswith((".js", ".css")) else 2]
    else:
        name = name.lstrip("/")
        first, slash, _ = name.partition("/")
        for script in scripts if slash else ():
            if (at := script.rfind(f"/{first}/", len(urls.origin(script)))) >= 0:
                bases = [script[: at + 1]]
                break
    found = (urls.resolve(base, name) for base in bases)
    return [url for url in found if url and url.startswith("http")]
