"""Mirroring one site: the same task in a local process and on a Dask worker."""

from collections.abc import Callable

from mirror.batch.sites import Outcome, Running, Site
from mirror.errors import MirrorError
from mirror.events import Event, Progress


def mirror_site(
    site: Site, report: Callable[[Running], object], is_stopped: Callable[[], bool]
) -> Outcome:
    """Both callbacks are called a few times a second, on this thread."""
    from mirror import Copy, Crawler

    now = Running(site.name)

    def listen(event: Event) -> None:
        nonlocal now
        now = now.after(event)
        if isinstance(event, Progress):
            report(now)
            if is_stopped():
                worker.stop()

    report(now)
    worker: Copy | Crawler
    try:
        if site.starts:
            worker = Crawler(site.starts, on_event=listen, **site.options)
            summary = worker.go()
        else:
            worker = Copy(site.options["directory"])
            summary = worker.update(on_event=listen, **site.options)
    except MirrorError as error:
        return Outcome(site.name, error.exit_code, error=str(error))
    return Outcome(site.name, summary.exit_code, summary)
