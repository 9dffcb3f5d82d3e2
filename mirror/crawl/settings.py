"""Which folder a crawl uses, and with which options: defaults < remembered < given."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mirror import urls
from mirror.errors import UsageError
from mirror.options import DEFAULTS, LAYOUT, SPECS, Options, as_flags, long_flag
from mirror.store.store import Store
from mirror.urls import naming


def folder_for(options: Options, url: str) -> Path:
    prefix = Path(options.directory).expanduser()
    return (
        prefix / naming.host_folder(url) if options.host_directory and not options.flat else prefix
    )


def adopt(
    store: Store, given: Mapping[str, Any], starts: Sequence[str]
) -> tuple[Options, list[str]]:
    """Tie a run to its copy. Returns the options, and as flags those that were only remembered."""
    journal = store.journal
    typed_domain = urls.domain(starts[0])
    domains = {urls.domain(store.origin), *map(urls.domain, store.starts)}
    if store.paths and typed_domain not in domains:
        raise UsageError(
            f"{store.root} holds a copy of {store.origin}. Choose another folder (-P)."
        )
    options, inherited = merge(store, given)
    if not store.paths:
        store.origin = urls.origin(starts[0])
        journal.set("origin", store.origin)
    journal.set("starts", list(dict.fromkeys([*store.starts, *starts])))
    journal.set("latest_starts", list(starts))
    return options, inherited


def merge(store: Store, given: Mapping[str, Any]) -> tuple[Options, list[str]]:
    saved = store.options.remembered() if store.paths else {}
    kept = {n: v for n, v in saved.items() if n in LAYOUT or not given.get("forget")}
    options = Options.build({**kept, **given})
    for name in LAYOUT if store.paths else ():
        if getattr(options, name) != saved.get(name, DEFAULTS[name]):
            raise UsageError(
                f"{store.root} was made with a different {long_flag(SPECS[name])}, which decides "
                "where its files are. Leave the option out, or choose another folder (-P)."
            )
    store.journal.set("options", options.remembered())
    return options, as_flags({name: value for name, value in kept.items() if name not in given})
