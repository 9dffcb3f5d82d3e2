"""A site for a static web host, on which the old site's addresses still answer."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from html import escape
from pathlib import Path
from urllib.parse import unquote

from mirror import assets, limits, urls
from mirror.assets.words import counted
from mirror.export.site import rules
from mirror.export.site.base import Base
from mirror.export.site.layout import INDEX, Layout, Location
from mirror.export.site.losses import Losses
from mirror.export.site.rewrite import FIND, Rewriter, forwarding_script, is_text
from mirror.export.task import Task, create
from mirror.links.html import rels
from mirror.links.traits import is_empty_shell
from mirror.model import Capture, Use
from mirror.search import page as search_page
from mirror.store.snapshot import Snapshot
from mirror.urls import media, naming
from mirror.urls.naming import ADDED

Adder = Callable[[str, bytes], None]

_RULES = {
    f"{ADDED}/nginx.conf": rules.nginx,
    ".htaccess": rules.apache,
    "_redirects": rules.redirects,
}
_SITEMAP_URLS = 50_000  # The most that the protocol allows in one file.
_SITEMAP_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"


def write(task: Task, draft: Path) -> None:
    copy, base = task.copy, Base.parse(task.base_url)
    ignores_case = draft.with_name(draft.name.upper()).exists()
    layout = Layout(copy, _short_links(task), naming.fold if ignores_case else str)
    losses = Losses(copy.origin)
    rewriter = Rewriter(copy, layout, base, losses)
    listed = []
    for capture in task.captures("Writing"):
        if location := layout.location(capture.url):
            _write_file(task, rewriter, capture, location, draft)
            if capture.kind in media.PAGES and Use.is_link(capture.uses):
                listed.append(location.address)

    def add(name: str, data: bytes) -> None:
        with create(draft / name) as file:
            file.write(data)

    task.stage("Indexing")
    _write_search(copy, layout, base, add)
    _write_defaults(task, rewriter, add)
    _write_forwarding(layout, base, urls.hostname(copy.origin), add)
    _write_rules(task, layout, base, add)
    if base.origin:
        _write_sitemap(sorted(map(base.absolute, listed)), base, add)
    task.note(*losses.lines(), *_warnings(copy, layout, base))


def _short_links(task: Task) -> dict[str, str]:
    """WordPress names `/?p=12` in a page's head. No crawl follows it, but other sites link so."""
    copy, found = task.copy, dict[str, str]()
    for capture in task.captures("Reading"):
        if capture.kind in media.PAGES and b"shortlink" in (task.read(capture) or b""):
            page = copy.page(capture)
            for link in page.all("link") if page else ():
                url = urls.resolve(capture.address, link.attr("href") or "")
                if url and "shortlink" in rels(link) and not copy.place(url).path:
                    # A post's pages of comments name it too.
                    rival = found.get(copy.key(url), capture.url)
                    found[copy.key(url)] = min(rival, capture.url, key=lambda url: (len(url), url))
    return found


def _write_file(
    task: Task, rewriter: Rewriter, capture: Capture, location: Location, draft: Path
) -> None:
    if (body := task.open(capture)) is None:
        return
    with body, create(draft / location.file) as file:
        if is_text(capture) and capture.size <= limits.PARSED_SIZE:
            file.write(rewriter.rewritten(capture, body.read(), location))
        else:
            shutil.copyfileobj(body, file)
            if is_text(capture):
                task.note(f"{location.file} is too large to read, and may name the old host.")
    if location.twin:
        shutil.copyfile(draft / location.file, draft / location.twin)


def _write_search(copy: Snapshot, layout: Layout, base: Base, add: Adder) -> None:
    addresses = {path: layout.address(url) or url for url, path in copy.paths.items() if path}

    def link(path: str) -> tuple[str, str]:
        address = base.local(addresses.get(path, "/"))
        return address, unquote(address)

    site = urls.authority(base.origin) + base.prefix if base.origin else "this site"
    search_page.export(copy, lambda name, data: add(f"{ADDED}/{name}", data), link, site)
    add(FIND[1:], assets.encoded("export/site/templates/find.html"))


def _write_defaults(task: Task, rewriter: Rewriter, add: Adder) -> None:
    """The page for a missing address, and one for the root if the copy is of a part of the site."""
    copy, layout, base = task.copy, rewriter.layout, rewriter.base
    home = copy.capture_at(copy.main_start)
    address = home and layout.address(home.url)
    if address and not layout.has(INDEX):
        add(INDEX, _stub(base, address, ""))
    if layout.has(rules.NOT_FOUND):
        return
    if home and address and (data := task.read(home)) and is_empty_shell(copy.document(home)):
        add(rules.NOT_FOUND, rewriter.as_fallback(home, data))  # The app knows its own routes.
    else:
        links = {"home": base.local(address or "/"), "search": base.local(f"/{ADDED}/search.html")}
        add(rules.NOT_FOUND, assets.encoded("export/site/templates/404.html", **links))


def _write_forwarding(layout: Layout, base: Base, old_host: str, add: Adder) -> None:
    code = assets.read("export/site/forward.js")
    for file, (targets, is_stub) in layout.forwarding.items():
        script = forwarding_script(file) if any(targets) else ""
        if script:
            table = {q: base.local(target) for q, target in targets.items() if old_host not in q}
            add(script, f"{code}mirrorForward({json.dumps(table)});\n".encode())
        if is_stub:
            add(file, _stub(base, targets.get("", ""), script))


def _stub(base: Base, target: str, script: str) -> bytes:
    return assets.encoded(
        "export/site/templates/moved.html",
        target=base.local(target),
        canonical=base.absolute(target),
        script=script and base.local(f"/{script}"),
        home=base.local("/"),
    )


def _write_rules(task: Task, layout: Layout, base: Base, add: Adder) -> None:
    moves = list(filter(partial(rules.fits, base=base), layout.moves))
    for name, lines in _RULES.items():
        add(name, "".join(f"{line}\n" for line in lines(moves, base)).encode())
    add(".nojekyll", b"")  # Or GitHub Pages leaves out every name that begins with an underscore.
    if lost := len(layout.moves) - len(moves) + layout.unanswered:
        task.note(f"No rule can match {counted(lost, 'old address', 'old addresses')}.")


def _write_sitemap(addresses: list[str], base: Base, add: Adder) -> None:
    def listing(root: str, item: str, found: Iterable[str]) -> bytes:
        rows = "".join(f"<{item}><loc>{escape(url)}</loc></{item}>\n" for url in found)
        head = f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} xmlns="{_SITEMAP_NAMESPACE}">\n'
        return f"{head}{rows}</{root}>\n".encode()

    starts = range(0, len(addresses), _SITEMAP_URLS)
    names = [f"sitemap-{n + 1}.xml" for n in range(len(starts))] if starts[1:] else ["sitemap.xml"]
    for name, at in zip(names, starts, strict=False):
        add(name, listing("urlset", "url", addresses[at : at + _SITEMAP_URLS]))
    if starts[1:]:
        parts = (base.absolute(f"/{name}") for name in names)
        add("sitemap.xml", listing("sitemapindex", "sitemap", parts))


def _warnings(copy: Snapshot, layout: Layout, base: Base) -> Iterator[str]:
    if copy.facts.signed_in:
        yield "The copy was made while signed in. Anyone who can reach the host can read all of it."
    if not base.origin:
        yield "Give --base-url for a sitemap.xml, and for whole URLs in feeds and canonical links."
    if base.prefix and any(url.partition("?")[0].endswith((".js", ".mjs")) for url in copy.paths):
        yield f"A script that builds paths of its own may not know about {base.prefix}/."
    yield (
        f"Rules for {counted(len(layout.moves), 'old address', 'old addresses')} are in .htaccess "
        f"(Apache), {ADDED}/nginx.conf and _redirects."
    )
