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

# History, and pages as a browser showed them. What a copy already holds counts as run 1.
_FORMAT_2 = """
CREATE TABLE runs (
    number INTEGER PRIMARY KEY, at REAL NOT NULL, added INTEGER NOT NULL, changed INTEGER NOT NULL,
    removed INTEGER NOT NULL, restored INTEGER NOT NULL, finished INTEGER NOT NULL,
    kept INTEGER NOT NULL);
CREATE TABLE old_captures (
    run INTEGER NOT NULL, extent INTEGER NOT NULL, url TEXT NOT NULL, address TEXT, headers TEXT,
    fetched_at REAL, media_type TEXT, size INTEGER, digest TEXT, preferred TEXT, path TEXT,
    file_size INTEGER, file_digest TEXT, stamp TEXT, uses INTEGER, novelty INTEGER,
    added_in INTEGER, changed_in INTEGER, links BLOB, UNIQUE (url, run));
CREATE TABLE old_redirects (
    run INTEGER NOT NULL, url TEXT NOT NULL, status INTEGER, target TEXT, UNIQUE (url, run));
CREATE TABLE rendered (url TEXT PRIMARY KEY, digest TEXT NOT NULL, html BLOB NOT NULL);
CREATE TABLE visits (url TEXT PRIMARY KEY, record BLOB NOT NULL);
INSERT INTO runs SELECT 1, at, files, 0, 0, 0,
    EXISTS (SELECT 1 FROM meta WHERE key = 'state' AND value = '"complete"'), 1
FROM (SELECT max(fetched_at) AS at, count(*) AS files FROM captures WHERE path != '') WHERE files;
"""

STEPS = (_FORMAT_1, _FORMAT_2)


def migrate(db: sqlite3.Connection, steps: Sequence[str] = STEPS) -> None:
    """Each step is one transaction with its version number, so a kill leaves a whole format."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    for number, step in enumerate(steps[version:], version + 1):
        db.executescript(f"BEGIN; {step} PRAGMA user_version = {number}; COMMIT;")


def simulate(db: sqlite3.Connection) -> None:
    """Let one connection see an old journal in the newest format, without writing to it.

    This works for as long as the steps only add tables.
    """
    (version,) = db.execute("PRAGMA user_version").fetchone()
    for step in STEPS[version:]:
        db.executescript(step.replace("CREATE TABLE", "CREATE TEMP TABLE"))
