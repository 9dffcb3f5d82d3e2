"""Taking a start URL's token out of a copy that was made before tokens were kept out.

It is in URLs, file names and bodies, of today and of every earlier run. So this is the one thing,
with `mirror remove --purge`, that rewrites sealed runs.
"""

import hashlib
import zlib

from mirror import limits
from mirror.model import Capture, is_parsed
from mirror.policy import secrets
from mirror.store.captures import COLUMNS, from_row
from mirror.store.journal import Journal
from mirror.store.store import Store
from mirror.urls import media

# The columns that can hold a URL or a header.
_TEXTS = {
    "captures": ("url", "address", "headers"),
    "versions": ("url", "address", "headers", "target"),
    "held_since": ("url",),
    "redirects": ("url", "target"),
    "attempts": ("url", "referrer", "detail"),
    "skipped": ("url", "referrer"),
    "listings": ("url",),
    "rendered": ("url",),
    "meta": ("value",),
    "history": ("facts",),
}
_PACKED = {"captures": "links", "versions": "links", "rendered": "html"}


def remove_tokens(store: Store) -> bool:
    """Returns whether the copy had any."""
    starts = [url for url in store.starts if secrets.tokens_in(url)]
    if starts:
        with store.rewriting() as journal:
            _Scrubber(store, journal, starts).run()
    return bool(starts)


def _are_twins(store: Store, first: str, second: str) -> bool:
    one, other = store.captures.get(first), store.captures.get(second)
    return bool(one and other and one.digest == other.digest)


class _Scrubber:
    """Masks the tokens as a new copy would have them masked."""

    def __init__(self, store: Store, journal: Journal, starts: list[str]) -> None:
        self._store = store
        self._journal = journal
        self._tokens: dict[str, str] = {}
        self._renamed: dict[str, str] = {}  # Start URLs that can take their plain form.
        self._twins: list[str] = []  # Those whose plain form is saved too, with the same body.
        for url in starts:
            self._tokens |= secrets.tokens_in(url)
            key, plain = store.key(url), store.key(secrets.without_tokens(url))
            is_taken = (
                store.history.spans(plain) or plain in store.paths or plain in store.redirects
            )
            if not is_taken and plain not in self._renamed.values():
                self._renamed |= {key: plain, url: secrets.without_tokens(url)}
            elif _are_twins(store, key, plain):
                self._twins.append(key)

    def run(self) -> None:
        store, journal = self._store, self._journal
        starts = {
            name: list(dict.fromkeys(map(secrets.without_tokens, getattr(store.facts, name))))
            for name in ("starts", "latest_starts", "unfinished")
        }
        reaches = {secrets.without_tokens(url): reach for url, reach in store.reaches.items()}
        store.remember(**starts, reaches=reaches, explored=0)
        for capture in filter(None, map(store.captures.get, self._twins)):
            store.drop(capture)  # Or it would be reported as gone ever after.
        for table in ("captures", "versions"):
            sql = f"SELECT {COLUMNS}, rowid FROM {table} WHERE digest NOTNULL"
            for *fields, row in journal.run(sql).fetchall():
                self._scrub_capture(table, row, from_row(tuple(fields)))
        journal.run("UPDATE captures SET pinned = NULL WHERE pinned != path")  # The old names.
        journal.define("masked", self._masked_text)
        journal.define("masked_packed", self._masked_packed)
        for table, columns in _TEXTS.items():
            changes = ", ".join(f"{name} = masked({name})" for name in columns)
            journal.run(f"UPDATE OR REPLACE {table} SET {changes}")
        for table, column in _PACKED.items():
            journal.run(f"UPDATE {table} SET {column} = masked_packed({column})")
        journal.run("DELETE FROM visits")
        journal.run("DELETE FROM signatures")

    def _scrub_capture(self, table: str, row: int, old: Capture) -> None:
        """Give it a body and a file name that have no token."""
        store, new = self._store, old
        is_text = media.is_text(old.media_type) and old.size <= limits.PARSED_SIZE
        body = store.body(old) if is_text else None
        masked = self._masked_bytes(body) if body else body
        if masked is not None and masked != body:
            new = new._replace(digest=hashlib.sha256(masked).hexdigest(), size=len(masked))
            if is_parsed(new.media_type, new.size):
                store.originals.put(new.digest, zlib.compress(masked, 1))
            else:
                store.old_files.keep_bytes(masked, new.digest)
        if (url := self._masked_text(old.url)) != old.url:
            name = store.layout.preferred(url or "", old.media_type)
            new = new._replace(preferred=name, path=name if old.path else "")
        if table == "captures" and old.path:
            new = store.replace_file(old, new)
        fields = new.digest, new.size, new.preferred, new.path, new.file_size, new.file_digest
        sql = f"""UPDATE {table} SET digest = ?, size = ?, preferred = ?, path = ?, file_size = ?,
                  file_digest = ?, conversion = '' WHERE rowid = ?"""
        self._journal.run(sql, *fields, row)

    def _masked_text(self, text: str | None) -> str | None:
        if text is None:
            return None
        if text in self._renamed:
            return self._renamed[text]
        return self._masked_bytes(text.encode()).decode()

    def _masked_bytes(self, data: bytes) -> bytes:
        text = data.decode("latin-1")
        for token, name in self._tokens.items():
            if secrets.can_be_masked(token):
                text = secrets.masked(text, token, secrets.label(name))
            else:
                text = text.replace(f"{name}={token}", f"{name}={secrets.label(name)}")
        return text.encode("latin-1")

    def _masked_packed(self, data: bytes | None) -> bytes | None:
        return zlib.compress(self._masked_bytes(zlib.decompress(data))) if data else data
