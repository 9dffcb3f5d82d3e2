"""URL to local path: pure, readable, valid on Linux, macOS and Windows, and inside the copy.

Two URLs may prefer one name. `policy.claims` decides who gets it.
"""

import hashlib
import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import quote, unquote

from mirror import urls
from mirror.urls import exchanges, media
from mirror.urls.conventions import SERVER_SIDE

EXTERNAL = "_external"
FOUND = "__found"  # The query that tells a page which words to mark, as runtime/found.js reads it.
ADDED = "_mirror"
STATE = ".mirror"

_SEGMENT_BYTES = 240  # File systems allow 255, and a clash adds a hash.
_FOLDERS_BYTES = 500
_QUERY_BYTES = 80
# Windows opens 259 characters, and the user's own folder needs some. Two clashes make this 180.
_PATH_LENGTH = 162
_FOLDERS_LENGTH = 110
_FORBIDDEN = re.compile(r'[\0-\x1f\x7f-\x9f<>:"/\\|?*\u202a-\u202e\u2066-\u2069\udc80-\udcff]')
_NOT_IN_URL = re.compile(r"[^A-Za-z0-9_.~/-]")
_DEVICE = re.compile(r"(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]|conin\$|conout\$) *(?=\.|$)", re.I)
_PLAIN_PART = r"(?!(?i:con|prn|aux|nul|com\d|lpt\d)\b)[A-Za-z0-9][\w-]*+"
_PLAIN_URL = re.compile(rf"https?://([^/]++)/((?:{_PLAIN_PART}/)*+{_PLAIN_PART}(\.\w++))", re.A)
# Our folders, also by their short names on Windows and with characters that HFS+ ignores.
_OURS = re.compile(rf"{EXTERNAL}|{ADDED}|{re.escape(STATE)}|(mirror|_exter)~\d")
_IGNORED = re.compile("[\u200c-\u200f\u206a-\u206f\ufeff]")
# Browsers pick these types by extension alone.
_NEEDS_EXTENSION = media.PAGES | {media.Kind.CSS, media.Kind.SVG}


@dataclass(frozen=True, slots=True)
class Layout:
    """How the options shape paths within the copy of one domain."""

    domain: str
    cut_dirs: int = 0
    flat: bool = False
    restrict: tuple[str, ...] = ()
    use_offered: bool = False
    index: str = "index.html"

    def preferred(self, url: str, media_type: str, offered: str = "") -> str:
        """The path that a URL would have with no rival. `offered` is a download's own name."""
        if not offered and (path := self._plain_path(url, media_type)):
            return path
        path, _, query = urls.target(exchanges.url_of(url)).partition("?")
        if exchanges.is_key(url):
            query = f"{query}&{short_hash(urls.target(url))}".lstrip("&")
        *folders, name = (unquote(part, errors="surrogateescape") for part in path.split("/"))
        folders = [part for part in folders if part][self.cut_dirs :]
        offered = re.split(r"[/\\]", offered)[-1]
        if offered and self.use_offered:
            name, query = offered, ""
        elif name and media_type == media.HTML and not _extension(name) and not self.flat:
            folders, name = [*folders, name], ""
        if urls.domain(url) != self.domain:
            folders = [EXTERNAL, host_folder(url), *folders]
        elif folders and _is_ours(folders[0]):
            folders[0] += "_"
        name = self._file_name(name, query, media_type, offered)
        if self.flat or not folders:
            return fitted(name + "_" * _is_ours(name))
        return fitted("/".join([*_shorten([self._segment(part) for part in folders]), name]))

    def requested(self, name: object, url: str, media_type: str) -> str:
        """The path for a name that a Retriever subclass chose, made as safe as any other."""
        parts = [part for part in re.split(r"[/\\]", str(name)) if part.strip(".")]
        if parts[:1] == [host_folder(url)]:
            del parts[0]
        path = quote("/".join(parts), errors="replace")
        return self.preferred(f"{urls.origin(url)}/{path}", media_type)

    def _plain_path(self, url: str, media_type: str) -> str:
        """Most paths need no change. Seeing so at once saves a tenth of recording a small page."""
        match = _PLAIN_URL.fullmatch(url)
        if not match or self.cut_dirs or self.flat or self.restrict:
            return ""
        domain, path, extension = match.groups()
        is_fit = extension in media.EXTENSIONS.get(media_type, ()) and len(path) <= _PATH_LENGTH
        return path if is_fit and domain == self.domain else ""

    def _file_name(self, name: str, query: str, media_type: str, offered: str) -> str:
        if not name:
            name = self.index if media_type == media.HTML else "index"
        stem, extension = _split(name, media_type, offered)
        if query:
            stem += "@" + _cut(_escape(unquote(query, errors="surrogateescape")), _QUERY_BYTES)
        return self._segment(stem, extension)

    def _segment(self, stem: str, extension: str = "") -> str:
        stem = _escape(self._cased(stem))  # Before it is cut: a change of case can add bytes.
        if "ascii" in self.restrict:
            stem = re.sub(r"[^\0-\x7f]+", lambda match: quote(match[0]), stem)
        name = _cut(stem, _SEGMENT_BYTES - len(extension)) + extension
        if name[-1] in ". ":
            name = name[:-1] + f"%{ord(name[-1]):02X}"
        if device := _DEVICE.match(name):
            name = f"{device[0]}_{name[device.end() :]}"
        return self._cased(name)

    def _cased(self, name: str) -> str:
        if "lowercase" in self.restrict:
            return name.lower()
        return name.upper() if "uppercase" in self.restrict else name


def host_folder(url: str) -> str:
    """`example.org`, or `example.org_8080`."""
    name = re.sub(r"[^a-z0-9._-]", "_", urls.authority(url).replace("[", "").replace("]", ""))
    name = _cut(name, _SEGMENT_BYTES)
    if _DEVICE.match(name):
        name = f"_{name}"
    return f"{name}_" if name.endswith(".") else name


def fitted(path: str) -> str:
    """A path cut to a length that Windows opens. A hash stands for what is cut."""
    if _length(path) <= _PATH_LENGTH:
        return path
    name = path.rpartition("/")[2]
    folder, extension = path.removesuffix(name), _extension(name)
    if _length(folder) > _FOLDERS_LENGTH:
        kept = _start(folder, _FOLDERS_LENGTH - 10)
        folder = f"{kept[: kept.rfind('/') + 1]}~{short_hash(folder)}/"
    if _length(folder + name) > _PATH_LENGTH:
        room = _PATH_LENGTH - _length(folder) - len(extension) - 9
        name = f"{_start(name, room)}~{short_hash(name)}{extension}"
    return folder + name


def hashed(path: str, key: str) -> str:
    """The name for a latecomer: `a/b.css` gives `a/b~1a2b3c4d.css`."""
    extension = _extension(path.rpartition("/")[2])
    return f"{path[: len(path) - len(extension)]}~{short_hash(key)}{extension}"


def fold(path: str) -> str:
    """Paths with one fold are one file on macOS or Windows."""
    if path.isascii():
        return path if path.islower() else path.lower()
    return unicodedata.normalize("NFC", path.upper().casefold())


def relative(source: str, target: str) -> str:
    """The reference that leads from one file of the copy to another."""
    here = source[: source.rfind("/") + 1]
    ups = 0
    while not target.startswith(here):
        here = here[: here.rfind("/", 0, -1) + 1]
        ups += 1
    rest = target[len(here) :]
    return "../" * ups + (quote(rest, safe="/@=+!$") if _NOT_IN_URL.search(rest) else rest)


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:8]


def _length(text: str) -> int:
    """As Windows counts it, in UTF-16."""
    return len(text.encode("utf-16-le")) // 2


def _start(text: str, length: int) -> str:
    return text.encode("utf-16-le")[: 2 * length].decode("utf-16-le", "ignore")


def _is_ours(name: str) -> bool:
    return bool(_OURS.fullmatch(_IGNORED.sub("", fold(name))))


def _extension(name: str) -> str:
    match = re.search(r"(?<=.)\.[A-Za-z0-9]{1,12}\Z", name, re.S)
    return match[0] if match else ""


def _split(name: str, media_type: str, offered: str) -> tuple[str, str]:
    """A stem, and the extension that makes the file open as its type."""
    own = _extension(name)
    fitting = media.EXTENSIONS.get(media_type, ())
    if own.lower() not in fitting:
        if media.kind_of(media_type) in _NEEDS_EXTENSION:
            return name, fitting[0]
        if not own or own.lower() in SERVER_SIDE:
            if _extension(offered) not in ("", own):
                return name, _extension(offered)
            if fitting and media_type != "text/plain":  # README and LICENSE keep their names.
                return name, fitting[0]
    return name[: len(name) - len(own)], own


def _escape(text: str) -> str:
    text = _FORBIDDEN.sub(lambda match: quote(match[0], "", errors="surrogateescape"), text)
    if text.isascii():
        return text
    # macOS refuses code points that Unicode has not assigned.
    kept = (quote(c) if unicodedata.category(c) == "Cn" else c for c in text)
    return unicodedata.normalize("NFC", "".join(kept))


def _cut(text: str, size: int) -> str:
    data = text.encode()
    if len(data) <= size:
        return text
    return f"{data[: min(size, 100) - 9].decode(errors='ignore')}~{short_hash(text)}"


def _shorten(folders: list[str]) -> list[str]:
    size = 0
    for count, name in enumerate(folders):
        size += len(name.encode()) + 1
        if size > _FOLDERS_BYTES:
            return [*folders[:count], "~" + short_hash("/".join(folders))]
    return folders


def href_from_own_page(path: str) -> str:
    """How one of our pages in `_mirror/` refers to a file of the copy. Nothing for no file."""
    return relative(f"{ADDED}/", path) if path else ""
