"""The text of a PDF, a section to a page. It needs the extra `pdf`."""

import importlib.util
import threading
from typing import BinaryIO

from mirror import limits
from mirror.search.terms import tidy
from mirror.search.text import Line, Source

MEDIA_TYPE = "application/pdf"
_LOCK = threading.Lock()  # PDFium allows one call at a time, even for different documents.


def is_installed() -> bool:
    return importlib.util.find_spec("pypdfium2") is not None


def read(file: BinaryIO, name: str) -> Source:
    """One that is damaged or locked gives what could be read, if only its name."""
    import pypdfium2

    title, lines = "", []
    with _LOCK:
        try:
            with pypdfium2.PdfDocument(file) as document:
                title = tidy(document.get_metadata_value("Title"))
                for number in range(1, min(len(document), limits.SEARCHED_PDF_PAGES) + 1):
                    page = document[number - 1]
                    # U+FFFE stands for a hyphen that broke a word at the end of a line.
                    text = tidy(page.get_textpage().get_text_range().replace("\ufffe", ""))
                    page.close()
                    lines.append(Line("page", text, f"page={number}"))
        except (pypdfium2.PdfiumError, UnicodeError):
            pass
    return Source(name, title, [line for line in lines if line.text])
