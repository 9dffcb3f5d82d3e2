"""Files that are saved as they came, and name others: feeds, playlists, films and the like."""

import re
from collections.abc import Iterator
from html import unescape

from mirror import urls
from mirror.links import flash, guesses, scripts
from mirror.links.scripts import Found
from mirror.links.text import Text
from mirror.model import Job, Links, Use
from mirror.urls import media

_FEED = re.compile(r"<(rss|feed|rdf:RDF)[\s>]")
_ENCLOSURE = re.compile(
    r"<(?:enclosure|media:content|media:thumbnail|itunes:image|podcast:(?:transcript|chapters)"
    r"""|link(?=\s[^<>]{0,2000}?\brel\s*=\s*["']enclosure))(?=\s)[^<>]{0,2000}?"""
    r"""\s(?:url|href)\s*=\s*(?:"([^"<]*)"|'([^'<]*)')"""
)
_SITEMAP = re.compile(r"<(urlset|sitemapindex)[\s>]")
_SHEET = re.compile(r"""<\?xml-stylesheet\s[^<>]*?href=["']([^"'<>]*)""")
_TEXT = re.compile(r">\s*+(?:<!\[CDATA\[)?([^\s<>\]]{1,400}+)(?:\]\]>)?\s*+<")
_OPENING = 4000
_HLS_URI = re.compile(r'[:,]URI="([^"]*)"')
_MARKDOWN_LINK = re.compile(r"\]\(\s*<?([^\s()<>]{1,400})|^ {0,3}\[[^\]\n]{1,200}\]: +(\S+)", re.M)
_JSON = (".gltf", ".geojson")
_MARKDOWN = (".md", ".markdown")


def reads(job: Job, media_type: str) -> bool:
    extension = urls.extension(job.address)
    if extension in _MARKDOWN + _JSON:
        return Use.is_data(job.use)  # Otherwise it is a download, and no script shows it.
    if _is_film(job):
        return True
    return media.is_playlist(job.address, media_type) or media.kind_of(media_type) is media.Kind.XML


def links(source: Text, job: Job) -> Links:
    url, text = job.address, source.value
    if _is_film(job):  # It loads by the page's address, or by its own.
        found = scripts.guessed(flash.in_film(source.data), _bases(job), [])
    elif urls.extension(url) in _MARKDOWN:
        found = _of_markdown(text, url, job.referrer)
    elif urls.extension(url) in _JSON:
        found = ((link, use | Use.FETCHED) for link, use in scripts.of_json(source, url))
    elif _FEED.search(text, 0, _OPENING):
        found = _of_feed(text, url)
    elif text.lstrip().startswith("<"):
        found = _of_xml(text, job)
    else:
        found = _of_playlist(text, url)
    return {link: use for link, use in found if link and link != url}


def _of_feed(text: str, url: str) -> Found:
    for match in _ENCLOSURE.finditer(text):
        yield urls.resolve(url, unescape(match[1] or match[2] or "")), Use.LINK


def _of_xml(text: str, job: Job) -> Found:
    """Data for a script or a film, or a page that a sheet makes readable."""
    if _SITEMAP.search(text, 0, _OPENING):
        return
    sheets = [
        urls.resolve(job.address, unescape(name)) for name in _SHEET.findall(text, 0, _OPENING)
    ]
    yield from ((sheet, Use.ASSET) for sheet in sheets if Use.is_link(job.use))
    if sheets or Use.is_data(job.use):
        quoted = _TEXT.sub(r'"\1"', text)
        yield from scripts.guessed(guesses.mentions(quoted, is_code=False), _bases(job), [])


def _is_film(job: Job) -> bool:
    return urls.extension(job.address) == ".swf"


def _bases(job: Job) -> list[str]:
    return list(dict.fromkeys([job.referrer or job.address, job.address]))


def _of_playlist(text: str, url: str) -> Found:
    # A player's script fetches each part of a stream. A plain list is of files to download.
    is_stream = "#EXT-X-" in text or ("#EXTINF" in text and urls.extension(url) == ".m3u8")
    use = Use.ASSET | Use.FETCHED if is_stream else Use.LINK
    for line in map(str.strip, text.splitlines()):
        if line.startswith("#"):
            yield from ((urls.resolve(url, name), use) for name in _HLS_URI.findall(line))
        elif line:
            yield urls.resolve(url, line), use


def _of_markdown(text: str, url: str, page: str) -> Found:
    """Some viewers take a name as relative to the file, and others as relative to the page."""
    bases = list(dict.fromkeys([url, page or url]))
    yield from scripts.guessed(_markdown_mentions(text), bases, [])


def _markdown_mentions(text: str) -> Iterator[guesses.Mention]:
    for match in _MARKDOWN_LINK.finditer(text):
        if urls.extension(name := (match[1] or match[2]).partition("#")[0]):
            yield guesses.Mention(name, guesses.use_of(name))
    yield from guesses.mentions(text, is_code=False)
