"""What a POST does. An action returns the page to go to, or None for the one it came from."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from werkzeug.wrappers import Request

from mirror.copy import FORMATS, Copy
from mirror.errors import UsageError
from mirror.results import Exported
from mirror.results.status import Action
from mirror.ui import form, tasks
from mirror.ui.cards import Cards, link
from mirror.ui.jobs import Jobs
from mirror.ui.shelf import name_of


class Actions:
    """One method for each button."""

    def __init__(self, folder: Path, cards: Cards, jobs: Jobs) -> None:
        self._folder = folder
        self._cards = cards
        self._jobs = jobs

    def add(self, request: Request) -> None:
        """A corrected address takes the place of the wrong one, if that left no copy."""
        order = form.new(self._folder, request.form)
        self._cards.start(order)
        for root in self._jobs.crawls():
            is_corrected = name_of(root) == request.form.get("correct")
            if is_corrected and not (self._jobs.is_busy(root) or Copy.exists(root)):
                self._jobs.forget(root)

    def update(self, request: Request, root: Path) -> None:
        self._cards.start(form.update(root, request.form))

    def resume(self, request: Request, root: Path) -> None:
        """With the options and the login that it began with, if this program began it."""
        crawl = self._jobs.crawls().get(root)
        self._cards.start(crawl.order if crawl else form.update_with(root, {}))

    def lift(self, request: Request, root: Path) -> None:
        """Take the next step that the copy's status names."""
        self._cards.start(form.update_with(root, Copy(root).status().next_step.options))

    def sign_in(self, request: Request, root: Path) -> None:
        if crawl := self._jobs.crawls().get(root):
            order = crawl.order
            site = replace(order.site, options={**order.site.options, "login_browser": True})
            self._cards.start(order._replace(site=site))
        else:
            self._cards.start(form.update_with(root, {"login_browser": True}))

    def accept(self, request: Request, root: Path) -> None:
        self._cards.start(form.update_with(root, {"accept_changes": True}))

    def pause(self, request: Request, root: Path) -> None:
        if (task := self._jobs.task(root)) and task.is_busy:
            task.stop()
        elif crawl := self._jobs.crawls().get(root):
            crawl.pause()

    def cancel(self, request: Request, root: Path) -> str | None:
        """Of a first copy, the user is asked whether to keep what is saved, if anything is."""
        self._jobs.cancel(root)
        if not Copy.exists(root):
            return ""
        status = self._cards.of(root).entry.status
        if not status or status.finished or status.last_run.was_update:
            return None
        if not status.files:
            return self.delete(request, root)
        return f"{link(root)}confirm?cancelled"

    def dismiss(self, request: Request, root: Path) -> str | None:
        self._jobs.forget(root)
        return None if Copy.exists(root) else ""

    def close(self, request: Request, root: Path) -> None:
        self._jobs.close_task(root)

    def check(self, request: Request, root: Path) -> None:
        self._jobs.run(root, "check", lambda progress: Copy(root).verify(progress=progress))

    def repair(self, request: Request, root: Path) -> None:
        copy = Copy(root)
        browser = copy.status().next_step.action is Action.REPAIR
        self._jobs.run(
            root,
            "repair",
            lambda progress: copy.repair(browser=browser, progress=progress),
            copy.stop,
        )

    def export(self, request: Request, root: Path) -> None:
        if (chosen := request.form.get("format", "")) not in FORMATS:
            raise UsageError("Choose a format to export in.")
        section = request.form.get("section", "").strip()
        self._jobs.run(root, "export", partial(tasks.export, Copy(root), chosen, section=section))

    def restore(self, request: Request, root: Path) -> None:
        number, url = request.form.get("to", 0, type=int), request.form.get("url", "")
        self._jobs.run(root, "restore", lambda _: tasks.restore(Copy(root), number, url))

    def reveal(self, request: Request, root: Path) -> None:
        task = self._jobs.task(root)
        if "export" in request.form and task and isinstance(task.result, Exported):
            root = task.result.path.parent
        tasks.reveal(root)

    def delete(self, request: Request, root: Path) -> str:
        self._jobs.forget(root)
        return "" if Copy(root).delete() else "?kept"
