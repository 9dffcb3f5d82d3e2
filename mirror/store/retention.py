"""Which earlier runs and versions a copy keeps.

Whole runs are kept by count. Runs that changed only markup are counted apart from the others, so
that a site with a new build number each night cannot push out a run that a reader would notice.

When a run goes, a URL's last version that differs from today's is still *spared*, and so is the
last version of a URL that is gone. Otherwise ten quiet nights would drop the only good version of a
page that a notice has replaced. Only `--history 0` drops those.
"""

from collections.abc import Sequence

from mirror.model import Capture
from mirror.policy.changes import Signature
from mirror.store.history import History, Span
from mirror.store.journal import Journal
from mirror.store.signatures import Signatures

_IN_NO_KEPT_RUN = (
    "NOT EXISTS (SELECT 1 FROM history WHERE kept AND number BETWEEN first_run AND last_run)"
)


class Retention:
    """Trims the history. The caller then drops the bodies that nothing names any more."""

    def __init__(self, journal: Journal, history: History, signatures: Signatures) -> None:
        self._run = journal.run
        self._history = history
        self._signatures = signatures

    def trim(self, earlier_runs: int) -> None:
        """Keep the last sealed run, and as many before it of each kind."""
        sealed = self._history.sealed
        earlier = [run for run in self._history.runs() if run.kept and run.number < sealed]
        for is_visible in (True, False):
            alike = [run.number for run in reversed(earlier) if run.is_visible == is_visible]
            for number in alike[earlier_runs:]:
                self._run("UPDATE history SET kept = 0, facts = '{}' WHERE number = ?", number)
        if not earlier_runs:
            self._run(f"DELETE FROM versions WHERE {_IN_NO_KEPT_RUN}")
            return
        # What was spared before needs another look only if its URL has changed since.
        sql = f"""SELECT DISTINCT url FROM versions JOIN held_since USING (url)
                  WHERE (NOT spared OR run >= ?) AND {_IN_NO_KEPT_RUN}"""
        for (url,) in self._run(sql, sealed).fetchall():
            self._run("UPDATE versions SET spared = 0 WHERE url = ?", url)
            for span in self._worth_sparing(url):
                sql = "UPDATE versions SET spared = 1 WHERE url = ? AND first_run = ?"
                self._run(sql, url, span.first)
            self._run(
                f"DELETE FROM versions WHERE url = ? AND NOT spared AND {_IN_NO_KEPT_RUN}", url
            )

    def bodies(self) -> list[str]:
        """The digests of the earlier bodies, newest first."""
        sql = """SELECT digest FROM versions WHERE digest NOTNULL GROUP BY digest
                 ORDER BY max(last_run) DESC, min(size)"""
        return [digest for (digest,) in self._run(sql)]

    def needed_bodies(self) -> set[str]:
        """Those that no limit on size may drop: what is spared now, or would be."""
        sql = """SELECT digest FROM versions WHERE spared UNION SELECT digest FROM (
                     SELECT old.digest AS digest, max(last_run) FROM versions AS old
                     LEFT JOIN captures AS now USING (url)
                     WHERE old.digest IS NOT now.digest AND old.digest NOTNULL GROUP BY url)"""
        return {digest for (digest,) in self._run(sql)}

    def _worth_sparing(self, url: str) -> list[Span]:
        spans = self._history.spans(url)[::-1]
        today = self._history.today(url)
        spared = [span for span in spans if span.version.redirect not in (None, today.redirect)][:1]
        files = [(span, span.version.file) for span in spans if span.version.file]
        if not files:
            return spared
        if (latest := today.file) is None:
            spared.append(files[0][0])
            latest = files[0][1]
        return spared + self._last_unlike(latest, files)

    def _last_unlike(self, latest: Capture, earlier: Sequence[tuple[Span, Capture]]) -> list[Span]:
        """The last version that differs in each way, since a notice may itself keep changing."""
        now = self._signatures.of(latest)
        found: dict[str, Span] = {}
        for span, capture in earlier:
            then = self._signatures.of(capture)
            for way in Signature._fields:
                if getattr(then, way) != getattr(now, way):
                    found.setdefault(way, span)
            if capture.size > 2 * latest.size:
                found.setdefault("size", span)
        return list(found.values())
