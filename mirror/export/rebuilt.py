"""Browsable files that the copy lacks: an earlier run's, a section's, or with other options."""

import contextlib
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from mirror.export.task import Task
from mirror.model import Capture
from mirror.report.rebuild import rebuild
from mirror.store.snapshot import Snapshot
from mirror.store.store import Store

_COMMIT_EVERY = 200


@contextlib.contextmanager
def rebuilt(task: Task, beside: Path, **changes: Any) -> Iterator[Snapshot]:
    """A temporary copy, converted from the originals. The keywords are options."""
    source, options = task.copy, replace(task.copy.options, **changes)
    with (
        tempfile.TemporaryDirectory(".part", ".mirror-export-", beside.parent) as folder,
        Store.open(Path(folder)) as store,
    ):
        kept = ("origin", "starts", "latest_starts", "round", "last_run", "complete_at", "trial")
        store.remember(**{name: getattr(source.facts, name) for name in kept})
        store.remember(
            options={**source.facts.options, **changes},
            reaches=source.reaches,
            unfinished=source.unfinished,
        )
        for attempt in source.failures():  # So that its report has the same verdict.
            store.attempts.put(attempt)
        for skip in source.skips:
            if not source.hides(skip.referrer):
                store.skips.put(*skip)
        for count, capture in enumerate(task.captures("Reading")):
            _add(task, store, capture)
            if count % _COMMIT_EVERY == 0:
                store.commit()
        for url, (status, location) in source.redirects.items():
            store.put_redirect(url, status, location)
        store.captures.pin_names()
        task.stage("Converting")
        task.note(*rebuild(store, options, is_exported=True).failures)
        yield store


def _add(task: Task, store: Store, capture: Capture) -> None:
    if not capture.path or (body := task.open(capture)) is None:
        return
    new = capture._replace(file_size=0, file_digest="", conversion="")
    with body:
        if capture.is_parsed:
            store.originals.put(capture.digest, zlib.compress(body.read(), 1))
        else:
            with open(draft := store.partial_folder / capture.digest, "wb") as file:
                shutil.copyfileobj(body, file)
            new = store.write(new, draft)
    if rendered := task.copy.rendered(capture):
        store.visits.put_rendered(new, rendered.decode("utf-8-sig"))
    store.put(new, task.copy.captures.links(capture.url))
