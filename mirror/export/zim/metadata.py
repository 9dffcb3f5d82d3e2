"""What Kiwix shows of a book: https://wiki.openzim.org/wiki/Metadata"""

import io
import re
from datetime import UTC, datetime

import langcodes
from PIL import Image, ImageDraw, ImageFont, ImageOps

from mirror import urls
from mirror.export.task import Task, title_of
from mirror.export.warc import SOFTWARE
from mirror.links.html import Page, rels
from mirror.model import Capture

ICON = "Illustration_48x48@1"
_ICON_SIZE = (48, 48)
_LARGEST_ICON = 2048 * 2048
_TITLE_LENGTH, _DESCRIPTION_LENGTH = 30, 80


def describe(task: Task, home: Capture) -> dict[str, bytes]:
    page = task.copy.page(home)
    host = urls.domain(task.copy.origin)
    title = _meta(page, "property", "og:site_name") or title_of(page) or host
    description = _meta(page, "name", "description") or f"An offline copy of {host}"
    language = _language(page, home)
    found = {
        "Name": f"{host}_{language}_all",
        "Title": _cut(title, _TITLE_LENGTH),
        "Description": _cut(description, _DESCRIPTION_LENGTH),
        "Language": language,
        "Creator": host,
        "Publisher": "mirror",
        "Date": str(datetime.fromtimestamp(home.fetched_at, UTC).date()),
        "Source": home.address,
        "Scraper": SOFTWARE,
        "Tags": "_ftindex:no",
    }
    texts = {name: text.encode(errors="replace") for name, text in found.items()}
    return texts | {ICON: _icon(task, page, title)}


def _meta(page: Page | None, attribute: str, name: str) -> str:
    tags = page.meta(attribute, name) if page else []
    return " ".join((tags[0].attr("content") or "").split()) if tags else ""


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def _language(page: Page | None, home: Capture) -> str:
    """As three letters. Kiwix needs one, and a site that names none is most often in English."""
    declared = page.markup.select("html")[0].attr("lang") if page else ""
    named = declared or home.headers.get("content-language") or "en"
    tag = re.split(r"[-_,\s]", named.strip())[0]
    try:
        return langcodes.Language.get(tag).to_alpha3()
    except (ValueError, LookupError):
        return "und"


def _icon(task: Task, page: Page | None, title: str) -> bytes:
    """The site's largest, or else the title's first letter."""
    found = [task.copy.origin + "/favicon.ico"]
    for link in page.all("link") if page else ():
        if page and rels(link) & {"icon", "apple-touch-icon"}:
            found.append(urls.resolve(page.base, link.attr("href") or "") or "")
    saved = filter(None, map(task.copy.capture_at, filter(None, found)))
    images = filter(None, (_image(task.read(capture) or b"") for capture in saved))
    icon = max(images, key=lambda image: min(image.size), default=None) or _letter(title)
    ImageOps.pad(icon, _ICON_SIZE).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def _image(data: bytes) -> Image.Image | None:
    try:
        image = Image.open(io.BytesIO(data), formats=("PNG", "ICO", "JPEG", "GIF", "WEBP", "BMP"))
        return image.convert("RGBA") if image.width * image.height <= _LARGEST_ICON else None
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None


def _letter(title: str) -> Image.Image:
    found = re.search("[A-Za-z0-9]", title)
    letter = found[0].upper() if found else ""
    image = Image.new("RGBA", _ICON_SIZE, "#2b5f8a")
    font = ImageFont.load_default(32)
    ImageDraw.Draw(image).text((24, 24), letter, fill="white", font=font, anchor="mm")
    return image
