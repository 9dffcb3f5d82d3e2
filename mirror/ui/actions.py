"""What a POST does. An action returns the page to go to, or None for the one it came from."""

from functools import partial
from pathlib import Path

from werkzeug.wrappers import Request

from mirror.copy import FORMATS, Copy
from mirror.errors import UsageError
from mirror.results import Exported
from mirror.ui import form, tasks
from mirror.ui.cards import Cards, link
from mirror.ui.jobs import Jobs


class Actions:
    """One method for each button."""

    def __init__(self, folder: Path, cards: Cards, jobs: Jobs) -> None:
        self._folder = folder
        self._cards = cards
        self._jobs = jobs

    def add(self, request: Request) -> None:
        self._cards.start(form.new(self._folder, request.form))

    def update(self, request: Request, root: Path) -> None:
        self._cards.start(
            form.update(root, request.form if "with_options" in request.form else None)
        )

    def resume(self, request: Request, root: Path) -> None:
        """With the options and the login that it began with, if this program began it."""
        crawl = self._jobs.crawls().get(root)
        self._cards.start(crawl.order if crawl else form.update(root))

    def pause(self, request: Request, root: Path) -> None:
        if crawl := self._jobs.crawls().get(root):
            crawl.pause()

    def cancel(self, request: Request, root: Path) -> str | None:
        """Of a first copy, the user is asked whether to keep what is saved."""
        self._jobs.cancel(root)
        if not Copy.exists(root):
            return ""
        entry = self._cards.of(root).entry
        return None if entry.is_update or entry.is_finished else f"{link(root)}confirm?cancelled"

    def dismiss(self, request: Request, root: Path) -> str | None:
        self._jobs.forget(root)
        return None if Copy.exists(root) else ""

    def close(self, request: Request, root: Path) -> None:
        self._jobs.close_task(root)

    def check(self, request: Request, root: Path) -> None:
        self._jobs.run(root, "check", lambda progress: Copy(root).verify(progress=progress))

    def repair(self, request: Request, root: Path) -> None:
        self._jobs.run(root, "repair", lambda progress: Copy(root).repair(progress=progress))

    def export(self, request: Request, root: Path) -> None:
        if (chosen := request.form.get("format", "")) not in FORMATS:
            raise UsageError("Choose a format to export in.")
        self._jobs.run(root, "export", partial(tasks.export, Copy(root), chosen))

    def restore(self, request: Request, root: Path) -> None:
        number = request.form.get("to", 0, type=int)
        self._jobs.run(root, "restore", lambda _: tasks.restore(Copy(root), number))

    def reveal(self, request: Request, root: Path) -> None:
        task = self._jobs.task(root)
        if "export" in request.form and task and isinstance(task.result, Exported):
            root = task.result.path.parent
        tasks.reveal(root)

    def delete(self, request: Request, root: Path) -> str:
        self._jobs.forget(root)
        return "" if Copy(root).delete() else "?kept"
