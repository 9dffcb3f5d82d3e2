"""The journal's tables, as the steps that lead from each format to the next.

A released step never changes. A new journal is made by taking every step, so it cannot differ from
a migrated one.
"""

import sqlite3
from collections.abc import Sequence

_FORMAT_1 = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE attempts (
    url TEXT PRIMARY KEY, state TEXT NOT NULL, referrer TEXT NOT NULL, status INTEGER NOT NULL,
    detail TEXT NOT NULL, fault TEXT NOT NULL, round INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE captures (
    url TEXT NOT NULL UNIQUE, address TEXT NOT NULL, headers TEXT NOT NULL,
    fetched_at REAL NOT NULL, media_type TEXT NOT NULL, size INTEGER NOT NULL,
    digest TEXT NOT NULL, preferred TEXT NOT NULL, path TEXT NOT NULL, file_size INTEGER NOT NULL,
    file_digest TEXT NOT NULL, stamp TEXT NOT NULL, uses INTEGER NOT NULL,
    novelty INTEGER NOT NULL, added_in INTEGER NOT NULL, changed_in INTEGER NOT NULL,
    pinned TEXT, links BLOB NOT NULL);
CREATE TABLE originals (digest TEXT NOT NULL UNIQUE, data BLOB NOT NULL);
CREATE TABLE redirects (
    url TEXT PRIMARY KEY, status INTEGER NOT NULL, target TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE skipped (
    url TEXT PRIMARY KEY, rule TEXT NOT NULL, referrer TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE listings (url TEXT PRIMARY KEY, listed TEXT NOT NULL, fetched TEXT) WITHOUT ROWID;
"""

STEPS = (_FORMAT_1,)


def migrate(db: sqlite3.Connection, steps: Sequence[str] = STEPS) -> None:
    """Each step is one transaction with its version number, so a kill leaves a whole format."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    for number, step in enumerate(steps[version:], version + 1):
        db.executescript(f"BEGIN; {step} PRAGMA user_version = {number}; COMMIT;")
