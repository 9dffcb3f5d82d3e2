"""Mirroring one site: the same task in a local process and on a Dask worker."""

from collections.abc import Callable

from mirror.batch.sites import Outcome, Running, Site
from mirror.errors import MirrorError
from mirror.events import Event, Progress


def mirror_site(
    site: Site, report: Callable[[Running], object], is_stopped: Callable[[], bool]
) -> Outcome:
    """Both callbacks are called a few times a second, on this thread."""
    from mirror.crawler import Crawler

    now = Running(site.name)

    def listen(event: Event) -> None:
        nonlocal now
        now = now.after(event)
        if isinstance(event, Progress):
            report(now)
            if is_stopped():
                crawler.stop()

    report(now)
    try:
        crawler = Crawler(site.starts, on_event=listen, **site.options)
        summary = crawler.go()
    except MirrorError as error:
        return Outcome(site.name, error.exit_code, error=str(error))
    return Outcome(site.name, summary.exit_code, summary)
