"""The journal's tables, as the steps that lead from each format to the next.

A released step never changes. A new journal is made by taking every step, so it cannot differ from
a migrated one.
"""

import re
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

# Runs that never change. Format 2 had a row for what each URL was before a run, in two tables.
# Each such row becomes a version that spans the runs from that URL's change before it.
_CAPTURE = """address, headers, fetched_at, media_type, size, digest, preferred, path, file_size,
    file_digest, stamp, uses, novelty, added_in, changed_in, links"""
# Format 2 also had three facts about a file as marks in one column, `stamp`.
_UNPACKING = """
ALTER TABLE {table} RENAME COLUMN stamp TO conversion;
ALTER TABLE {table} RENAME COLUMN novelty TO fingerprint;
ALTER TABLE {table} ADD COLUMN is_exact INTEGER DEFAULT 0;
ALTER TABLE {table} ADD COLUMN has_runtime INTEGER DEFAULT 0;
ALTER TABLE {table} ADD COLUMN search_boxes TEXT DEFAULT '';
UPDATE {table} SET is_exact = conversion LIKE '-%', has_runtime = conversion LIKE '%+',
    search_boxes = rtrim(substr(conversion, instr(conversion || '?', '?') + 1), '+'),
    conversion = rtrim(substr(conversion, 1, instr(conversion || '?', '?') - 1), '+')
WHERE conversion LIKE '-%' OR conversion LIKE '%+' OR instr(conversion, '?');
"""
_FORMAT_3 = f"""
CREATE TABLE history (
    number INTEGER PRIMARY KEY, at REAL NOT NULL, added INTEGER NOT NULL, changed INTEGER NOT NULL,
    removed INTEGER NOT NULL, restored INTEGER NOT NULL, finished INTEGER NOT NULL,
    kept INTEGER NOT NULL, reworked INTEGER NOT NULL, sealed INTEGER NOT NULL, facts TEXT NOT NULL);
CREATE TABLE versions (
    url TEXT NOT NULL, first_run INTEGER NOT NULL, last_run INTEGER NOT NULL,
    spared INTEGER NOT NULL DEFAULT 0, status INTEGER, target TEXT, address TEXT, headers TEXT,
    fetched_at REAL, media_type TEXT, size INTEGER, digest TEXT, preferred TEXT, path TEXT,
    file_size INTEGER, file_digest TEXT, stamp TEXT, uses INTEGER, novelty INTEGER,
    added_in INTEGER, changed_in INTEGER, links BLOB, UNIQUE (url, first_run));
CREATE TABLE held_since (url TEXT PRIMARY KEY, run INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE signatures (
    url TEXT NOT NULL, digest TEXT NOT NULL, reading TEXT NOT NULL, markup TEXT NOT NULL,
    content TEXT NOT NULL, words TEXT NOT NULL, PRIMARY KEY (url, digest, reading)) WITHOUT ROWID;
CREATE TABLE requests (
    url TEXT PRIMARY KEY, method TEXT NOT NULL, headers TEXT NOT NULL, body BLOB NOT NULL);
INSERT INTO history SELECT *, 0, 1, '{{}}' FROM runs;
INSERT INTO held_since SELECT url, max(run)
FROM (SELECT url, run FROM old_captures UNION SELECT url, run FROM old_redirects) GROUP BY url;
WITH changes AS (
    SELECT url, run,
        lag(run, 1, (SELECT min(number) FROM runs WHERE kept)) OVER (PARTITION BY url ORDER BY run)
            AS first_run,
        (SELECT min(run) FROM old_captures WHERE url = c.url AND run >= c.run) AS capture_run,
        (SELECT min(run) FROM old_redirects WHERE url = c.url AND run >= c.run) AS redirect_run
    FROM (SELECT url, run FROM old_captures UNION SELECT url, run FROM old_redirects) AS c),
any_captures AS (
    SELECT run, url, {_CAPTURE} FROM old_captures
    UNION ALL SELECT NULL, url, {_CAPTURE} FROM captures WHERE url IN (SELECT url FROM held_since)),
any_redirects AS (
    SELECT run, url, status, target FROM old_redirects
    UNION ALL SELECT NULL, url, status, target FROM redirects)
INSERT INTO versions (url, first_run, last_run, status, target, {_CAPTURE})
SELECT changes.url, first_run, changes.run - 1, status, target, {_CAPTURE} FROM changes
LEFT JOIN any_captures AS c ON c.url = changes.url AND c.run IS capture_run
LEFT JOIN any_redirects AS r ON r.url = changes.url AND r.run IS redirect_run
WHERE (digest NOTNULL OR status NOTNULL) AND first_run < changes.run;
DROP TABLE runs;
DROP TABLE old_captures;
DROP TABLE old_redirects;
ALTER TABLE skipped ADD COLUMN walk INTEGER DEFAULT 0;
{_UNPACKING.format(table="captures")}
{_UNPACKING.format(table="versions")}
"""

STEPS = (_FORMAT_1, _FORMAT_2, _FORMAT_3)


def migrate(db: sqlite3.Connection, steps: Sequence[str] = STEPS) -> None:
    """Each step is one transaction with its version number, so a kill leaves a whole format."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    for number, step in enumerate(steps[version:], version + 1):
        db.executescript(f"BEGIN; {step} PRAGMA user_version = {number}; COMMIT;")


def simulate(db: sqlite3.Connection) -> bool:
    """Let one connection see an old journal in the newest format, without writing to it.

    The steps are taken on temporary tables, which hide those of the same names. So a step may
    update only a table that it has made or altered. Returns whether any step was needed.
    """
    (version,) = db.execute("PRAGMA user_version").fetchone()
    for step in STEPS[version:]:
        altered = set(re.findall(r"ALTER TABLE (\w+)", step))
        for table in altered - set(re.findall(r"CREATE TABLE (\w+)", step)):
            db.execute(f"CREATE TEMP TABLE IF NOT EXISTS {table} AS SELECT * FROM main.{table}")
            db.execute(f"CREATE INDEX IF NOT EXISTS temp.old_{table}_by_url ON {table} (url)")
        keeping = re.sub(r"DROP TABLE \w+;", "", step)
        db.executescript(keeping.replace("CREATE TABLE", "CREATE TEMP TABLE"))
    return bool(STEPS[version:])
