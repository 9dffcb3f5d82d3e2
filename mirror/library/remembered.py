"""A copy's start URLs, options and removed parts: showing them, and taking one back."""

from collections.abc import Sequence

from mirror import urls
from mirror.errors import UsageError
from mirror.options import AUTO, CONVERSION, DEFAULTS, LAYOUT, REACH, SPECS, long_flag
from mirror.report import own_pages
from mirror.report.rebuild import rebuild
from mirror.results.status import Remembered, Start
from mirror.store.snapshot import Snapshot
from mirror.store.store import Store


def of(copy: Snapshot) -> Remembered:
    return Remembered(
        starts=tuple(
            Start(url=url, reach=reach.name, level=reach.level)
            for url, reach in copy.reaches.items()
        ),
        options=copy.options.remembered(),
        removed=tuple(copy.removed),
    )


def forget(store: Store, names: Sequence[str]) -> Remembered:
    """If any name is wrong, nothing changes. No file is removed: the next update acts on it."""
    before = store.options
    for name in names:
        if option := _option_named(name):
            _forget_option(store, option)
        elif not (_forget_removal(store, name) or _forget_start(store, name)):
            raise UsageError(
                f"{name} is not a start URL, an option or a removed part of this copy. "
                f"'mirror settings {store.root}' lists them."
            )
    if any(getattr(before, name) != getattr(store.options, name) for name in CONVERSION):
        rebuild(store, store.options)
    else:
        own_pages.refresh(store, store.options)
    return of(store)


def _option_named(text: str) -> str:
    """By its keyword or any of its flags, with or without the dashes."""
    for name, spec in SPECS.items():
        if text in (name, spec.undo, *spec.flags) or f"--{text}" in (spec.undo, *spec.flags):
            return name
    return ""


def _forget_option(store: Store, name: str) -> None:
    options, flag = dict(store.facts.options), long_flag(SPECS[name])
    if name in LAYOUT:
        raise UsageError(f"{flag} decides where the copy's files are, so it cannot be taken back.")
    if name in REACH:
        default = {name: DEFAULTS[name]}
        reaches = {url: reach.changed_by(default) for url, reach in store.reaches.items()}
        widened = [url for url, reach in reaches.items() if reach != store.reaches[url]]
        store.remember(reaches=reaches, unfinished=sorted({*store.unfinished, *widened}))
    elif name not in options:
        raise UsageError(f"The copy does not remember {flag}.")
    elif name == "explore":
        store.remember(options={**options, name: AUTO})
    else:
        del options[name]
        store.remember(options=options)


def _forget_removal(store: Store, typed: str) -> bool:
    url = store.key(urls.resolve(store.origin + "/", typed) or "")
    facts = store.facts
    if url not in store.removed:
        return False
    store.remember(
        removed=[part for part in facts.removed if part != url],
        purged=[part for part in facts.purged if part != url],
    )
    return True


def _forget_start(store: Store, typed: str) -> bool:
    forms = [urls.resolve(store.origin + "/", typed), urls.resolve(store.origin, f"//{typed}")]
    keys = set(map(store.key, filter(None, forms)))
    others = [url for url in store.starts if store.key(url) not in keys]
    if others == store.starts:
        return False
    if not others:
        raise UsageError(f"{typed} is the copy's only start URL. Add another one first.")
    unfinished = [url for url in store.unfinished if url in others]
    store.remember(starts=others, latest_starts=others, unfinished=unfinished)
    return True
