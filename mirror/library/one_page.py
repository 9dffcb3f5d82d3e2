"""A copy of one page, which lasts only for as long as an export needs it."""

import contextlib
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mirror.browser.driver import Driver
from mirror.crawl.settings import Settings
from mirror.errors import Exit, MirrorError
from mirror.events import Summary
from mirror.library.services import SERVICES
from mirror.results import OnProgress
from mirror.run import Mode, Run


@contextlib.contextmanager
def fetched(url: str, options: Mapping[str, Any], progress: OnProgress) -> Iterator[Path]:
    """The folder of a temporary copy. Raises MirrorError if the page could not be saved."""
    with tempfile.TemporaryDirectory(prefix="mirror-page-") as folder:
        progress("Fetching", 0, 0)
        fixed = {"page": True, "directory": Path(folder)}
        defaults = {"linked_files": False, "render": _has_browser()}
        settings = Settings([url], {**defaults, **options, **fixed})
        with contextlib.closing(settings), Run(settings, SERVICES, Mode.CRAWL) as run:
            run.add_start_urls()
            run.work()
            summary = run.finish()
        if summary.home is None or summary.exit_code == Exit.INTERRUPTED:
            raise _failure(summary)
        yield summary.folder


def _has_browser() -> bool:
    """Only starting one shows that it works."""
    try:
        with contextlib.closing(Driver(user_agent="")) as driver:
            driver.wait_until_ready()
    except MirrorError:
        return False
    return True


def _failure(summary: Summary) -> MirrorError:
    reasons = [f"{each.url}: {each.reason}" for each in summary.failures]
    reason = next(filter(None, [*reasons, summary.stopped, *summary.notices]), "")
    error = MirrorError(f"The page could not be saved. {reason}".strip())
    error.exit_code = summary.exit_code or Exit.OTHER
    return error
