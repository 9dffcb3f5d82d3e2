"""A site for a static web host, on which the old site's addresses still answer."""

import json
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from mirror import assets, limits, urls
from mirror.assets.words import counted
from mirror.export.site import headers, robots, rules, sitemap
from mirror.export.site.base import Base
from mirror.export.site.layout import INDEX, Layout, Location
from mirror.export.site.losses import Losses
from mirror.export.site.rewrite import FIND, Rewriter, forwarding_script, is_text
from mirror.export.task import Task, create
from mirror.links.html import rels
from mirror.links.traits import is_empty_shell
from mirror.model import Capture, Use
from mirror.offline.resolver import Resolver
from mirror.policy.robots import Robots
from mirror.search import page as search_page
from mirror.store.snapshot import Snapshot
from mirror.urls import naming
from mirror.urls.conventions import TRACKING_NAME
from mirror.urls.naming import ADDED

Adder = Callable[[str, bytes], None]

_FAVICON = "favicon.ico"
_ICON_TYPES = ("image/x-icon", "image/png", "image/gif", "image/jpeg", "image/webp")
_SEARCH_PAGE = f"/{ADDED}/search.html"


def write(task: Task, draft: Path) -> None:
    base = Base.parse(task.options.base_url)
    copy = task.copy if task.options.include_gone else task.copy.without_gone()
    ignores_case = draft.with_name(draft.name.upper()).exists()
    layout = Layout(copy, Resolver(copy), naming.fold if ignores_case else str)
    losses, collector = Losses(copy.origin), headers.Collector()
    rewriter = Rewriter(copy, layout, base, losses)
    indexed = {}  # The new address of each page that search engines may list, by its URL.
    for capture in task.captures("Writing"):
        if location := layout.location(capture.url):
            _write_file(task, rewriter, capture, location, draft)
            collector.add(location.file, capture)
            if _is_indexed(capture, rewriter):
                indexed[capture.url] = location.address

    def add(name: str, data: bytes) -> None:
        with create(draft / name) as file:
            file.write(data)

    task.stage("Indexing")
    _write_search(copy, layout, base, add)
    _write_defaults(task, rewriter, add)
    _write_favicon(task, rewriter, add)
    _write_forwarding(layout, base, urls.hostname(copy.origin), add)
    _write_rules(task, layout, collector.headers(), base, add)
    _write_for_robots(task, rewriter, indexed, add)
    task.note(*losses.lines(), *_gone_note(task), *_warnings(copy, layout, base))


def _is_indexed(capture: Capture, rewriter: Rewriter) -> bool:
    if capture.url in rewriter.unindexed or robots.forbids_indexing(robots.header_rules(capture)):
        return False
    return capture.is_page and Use.is_link(capture.uses)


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
    copy, layout, base = rewriter.copy, rewriter.layout, rewriter.base
    home = copy.capture_at(copy.main_start)
    address = home and layout.address(home.url)
    if address and not layout.has(INDEX):
        add(INDEX, _stub(base, address, ""))
    if layout.has(rules.NOT_FOUND):
        return
    if home and address and (data := task.read(home)) and is_empty_shell(copy.document(home)):
        add(rules.NOT_FOUND, rewriter.as_fallback(home, data))  # The app knows its own routes.
    else:
        links = {"home": base.local(address or "/"), "search": base.local(_SEARCH_PAGE)}
        add(rules.NOT_FOUND, assets.encoded("export/site/templates/404.html", **links))


def _write_favicon(task: Task, rewriter: Rewriter, add: Adder) -> None:
    """No crawl asks for /favicon.ico unless a page names it, so the home page's icon stands in."""
    copy = rewriter.copy
    if rewriter.layout.has(_FAVICON):
        return
    home = copy.capture_at(copy.main_start)
    page = copy.page(home) if home else None
    links = [link for link in page.all("link") if "icon" in rels(link)] if page else []
    for link in links:
        url = page and urls.resolve(page.base, link.attr("href") or "", page.encoding)
        icon = copy.capture_at(url) if url else None
        # Browsers tell these formats apart by their bytes.
        if icon and icon.media_type in _ICON_TYPES and (data := task.read(icon)):
            add(_FAVICON, data)
            return
    if not links:
        task.note(f"The copy has no icon. If the site has a /{_FAVICON}, add that URL to the copy.")


def _write_forwarding(layout: Layout, base: Base, old_host: str, add: Adder) -> None:
    code = assets.read("export/site/forward.js")
    for file, (targets, is_stub, search_fields) in layout.forwarding.items():
        script = forwarding_script(file) if any(targets) or search_fields else ""
        if script:
            settings = {
                "targets": {q: base.local(to) for q, to in targets.items() if old_host not in q},
                "tracking": TRACKING_NAME,
                "searchFields": sorted(search_fields),
                "searchPage": base.local(_SEARCH_PAGE),
            }
            add(script, f"{code}mirrorForward({json.dumps(settings)});\n".encode())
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


def _write_rules(task: Task, layout: Layout, sent: headers.Headers, base: Base, add: Adder) -> None:
    moves = list(filter(partial(rules.fits, base=base), layout.moves))
    for name, lines in rules.FILES.items():
        add(name, "".join(f"{line}\n" for line in lines(rules.Rules(moves, sent, base))).encode())
    add(".nojekyll", b"")  # Or GitHub Pages leaves out every name that begins with an underscore.
    if lost := len(layout.moves) - len(moves) + layout.unanswered:
        task.note(f"No rule can match {counted(lost, 'old address', 'old addresses')}.")


def _write_for_robots(task: Task, rewriter: Rewriter, indexed: dict[str, str], add: Adder) -> None:
    """A sitemap and robots.txt. They replace any saved ones, which describe the old site."""
    copy, layout, base = rewriter.copy, rewriter.layout, rewriter.base
    moved = {move.path for move in layout.moves}

    def is_free(name: str) -> bool:
        return not layout.is_folder(name) and f"/{name}" not in moved

    text, sitemap_url = copy.facts.robots, ""
    if not text and (saved := copy.capture_at(f"{copy.origin}/{robots.FILE}")):
        text = (task.read(saved) or b"").decode("utf-8-sig", "replace")
    if base.origin:
        allows = Robots(text.encode(), copy.origin).allows
        pages = sorted(base.absolute(address) for url, address in indexed.items() if allows(url))
        files = sitemap.files(pages, base, is_free)
        for name, data in files.items():
            add(name, data)
        sitemap_url = base.absolute(f"/{next(iter(files))}")
        if sitemap.NAME not in files:
            task.note(f"The site uses /{sitemap.NAME}, so the new sitemap is {sitemap_url}.")
    published = robots.published(text, copy.origin, base, sitemap_url)
    if (published or layout.has(robots.FILE)) and is_free(robots.FILE):
        add(robots.FILE, published.encode())
        if base.prefix and text:
            task.note(f"{robots.FILE} counts only at the root of a host. Copy its rules there.")


def _gone_note(task: Task) -> Iterator[str]:
    gone = [url for url in task.copy.facts.gone if task.copy.paths.get(url)]
    if gone and not task.options.include_gone:
        yield (
            f"Left out {counted(len(gone), 'file')} that the live site has dropped, such as "
            f"{urls.target(gone[0])}. --include-gone publishes such files."
        )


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
