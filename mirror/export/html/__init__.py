"""One page as one file, which holds its styles, fonts and pictures, and has no scripts."""

from pathlib import Path

from mirror.assets.words import counted
from mirror.browser.frozen import freeze
from mirror.errors import MirrorError
from mirror.export import section
from mirror.export.html.files import Files
from mirror.export.html.page import as_html, standalone
from mirror.export.task import Task
from mirror.links.document import Document
from mirror.model import Capture


def write(task: Task, draft: Path) -> None:
    draft.write_bytes(page_text(task, section.find_page(task.copy, "")).encode())


def page_text(task: Task, capture: Capture) -> str:
    if not capture.is_parsed:
        raise MirrorError(f"{capture.url} is too large to convert.")
    if (data := task.read(capture)) is None:
        return ""  # The task has noted the damage.
    original = Document(data, capture.address, capture.kind, capture.charset)
    text, loaded = _as_shown(task, capture, original)
    task.stage("Embedding")
    files = Files(task, loaded)
    html = standalone(text, capture.address, files, encoding=original.text.codec)
    if lacking := files.lacking:
        task.note(
            f"The page is without {counted(len(lacking), 'file')}, such as {lacking[0]}. "
            "A file is left out if it was not saved, or is too large."
        )
    return html.encode(errors="replace").decode()


def _as_shown(
    task: Task, capture: Capture, original: Document
) -> tuple[str, frozenset[str] | None]:
    """The page's HTML and, if a browser ran it, the URLs that it loaded."""
    if task.copy.options.scripts != "drop":
        try:
            return freeze(task.copy, capture, task.progress)
        except MirrorError as error:
            if original.page and original.page.has_scripts:
                task.note(f"The file may lack what the page's scripts add. {error}")
    rendered = task.copy.rendered(capture)
    return rendered.decode("utf-8-sig") if rendered else as_html(original), None
