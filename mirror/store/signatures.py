"""The signatures of the bodies that have been compared, so that each is parsed for that once."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from mirror.model import Capture
from mirror.policy.changes import Extent, Signature
from mirror.store.journal import Journal

if TYPE_CHECKING:
    from mirror.links.document import Document


class Signatures:
    """A cache in the journal. A reader works them out without storing them."""

    def __init__(self, journal: Journal, parse: Callable[[Capture], "Document | None"]) -> None:
        self._journal = journal
        self._parse = parse

    def of(self, capture: Capture, document: "Document | None" = None) -> Signature:
        """`document` is the capture's own, if it is already parsed."""
        if not capture.is_parsed:
            return Signature.of_bytes(capture.digest)
        key = capture.url, capture.digest, _reading(capture)
        sql = """SELECT markup, content, words FROM signatures
                 WHERE url = ? AND digest = ? AND reading = ?"""
        if row := self._journal.run(sql, *key).fetchone():
            return Signature(*row)
        if (document := document or self._parse(capture)) is None:
            return Signature.of_bytes(capture.digest)
        signature = Signature.of(document)
        if self._journal.is_writing:
            self._journal.run("INSERT INTO signatures VALUES (?, ?, ?, ?, ?, ?)", *key, *signature)
        return signature

    def extent(self, old: Capture, new: Capture, document: "Document | None" = None) -> Extent:
        """How far two bodies differ. `document` is the new one's, if it is already parsed."""
        if old.digest != new.digest:
            return self.of(new, document).extent(self.of(old))
        if _reading(old) == _reading(new):
            return Extent.NONE
        return max(self.of(new, document).extent(self.of(old)), Extent.MARKUP)

    def drop_unused(self) -> None:
        self._journal.run(
            """DELETE FROM signatures WHERE (url, digest) NOT IN (
               SELECT url, digest FROM versions WHERE digest NOTNULL
               UNION ALL SELECT url, digest FROM captures
               WHERE url IN (SELECT url FROM versions))"""
        )


def _reading(capture: Capture) -> str:
    """The headers that change what the same bytes show."""
    return f"{capture.media_type} {capture.charset.lower()} {capture.headers.get('refresh', '')}"
