"""Making a copy's browsable files from its originals, with no network."""

from mirror.offline import rescan
from mirror.offline.builder import Builder
from mirror.options import Options
from mirror.report import own_pages
from mirror.results import Converted
from mirror.store.store import Store
from mirror.system.processes import Processes


def rebuild(
    store: Store,
    options: Options,
    processes: Processes | None = None,
    thorough: bool = False,
    is_exported: bool = False,
) -> Converted:
    """The site's files that are stale, and then our own pages. `thorough` reads every file."""
    builder = Builder(store, options, processes)
    rescan.if_outdated(store)
    written = builder.finish(thorough=thorough)
    own_pages.refresh(store, options, is_exported=is_exported)
    return Converted(
        rebuilt=written,
        home=store.root / store.home,
        notices=tuple(store.notices()),
        failures=tuple(f"{each.url}: {each.reason}" for each in builder.take_failures()),
    )
