"""What a GET shows. Nothing here changes a copy."""

import os
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlencode

from werkzeug.exceptions import NotFound
from werkzeug.utils import redirect, send_file
from werkzeug.wrappers import Request, Response

from mirror import assets, limits
from mirror.copy import FORMATS, Copy
from mirror.errors import MirrorError
from mirror.results import Exported, Hits
from mirror.ui import form, labels, messages
from mirror.ui.cards import Card, Cards
from mirror.ui.shelf import name_of
from mirror.ui.viewer import EARLIER, Viewer
from mirror.urls import media

_PASSAGES = 8
_HITS = 20
_HITS_OF_EACH = 5


class Pages:
    """One method for each page."""

    def __init__(self, folder: Path, cards: Cards) -> None:
        self._folder = folder
        self._cards = cards
        self._viewer = Viewer()
        self._searching = threading.Lock()

    def shelf(self, request: Request, error: str = "") -> Response:
        """After a mistake, the form has what was typed into it."""
        texts: Mapping[str, str] = {}
        corrected = request.values.get("correct", "")
        needs_login = False
        if request.path == "/add":
            texts = form.without_secrets(request.form)
        elif corrected and (crawl := self._cards.of(self._cards.find(corrected)).crawl):
            texts, needs_login = crawl.order.texts, crawl.needs_login
        return render(
            request,
            "shelf",
            error,
            folder=_from_home(self._folder),
            cards=self._cards.all(),
            texts=texts,
            corrected=corrected,
            needs_login=needs_login,
            kept="kept" in request.args,
            groups=form.groups(texts, is_update=False),
        )

    def copy(self, request: Request, root: Path, error: str = "") -> Response:
        card = self._cards.of(root)
        settings = Copy(root).settings() if card.entry.status else None
        texts: Mapping[str, str] = form.as_texts(settings) if settings else {}
        if "shown" in request.form:
            texts = request.form
        elif "correct" in request.args and card.crawl and "shown" in card.crawl.order.texts:
            texts = card.crawl.order.texts
        return render(
            request,
            "copy",
            error,
            card=card,
            settings=settings,
            groups=form.groups(texts, is_update=True),
            shown=texts.get("shown", "{}"),
            formats=FORMATS.values(),
            is_correcting="shown" in request.form or "correct" in request.args,
        )

    def confirm(self, request: Request, root: Path) -> Response:
        was_cancelled = "cancelled" in request.args
        return render(request, "confirm", card=self._cards.of(root), was_cancelled=was_cancelled)

    def changes(self, request: Request, root: Path) -> Response:
        url = request.args.get("url", "")
        copy = Copy(root)
        runs = [run for run in copy.history() if run.kept]
        last = request.args.get("to", runs[-1].number if runs else 0, type=int)
        diff = copy.diff(url, to=last, limit=limits.UI_LISTED) if runs else None
        if diff and diff.from_ == diff.to and not diff.gone:
            diff = None
        return render(
            request,
            "changes",
            card=self._cards.of(root),
            runs=runs,
            diff=diff,
            file=copy.file,
            passages=limits.UI_LISTED if url else _PASSAGES,
        )

    def search(self, request: Request) -> Response:
        query, name = request.args.get("q", "").strip(), request.args.get("in", "")
        cards = [self._cards.of(self._cards.find(name))] if name else self._cards.all()
        most = request.args.get("n", _HITS if name else _HITS_OF_EACH, type=int)
        most = min(max(most, 1), limits.UI_LISTED)
        found = [(card, *self._hits(card, query, most)) for card in cards if card.entry.exists]
        return render(
            request,
            "search",
            query=query,
            only=cards[0] if name else None,
            found=[
                (card, results, error) for card, results, error in found if results.total or error
            ],
            most=most,
            more=min(most + _HITS, limits.UI_LISTED),
        )

    def open(self, request: Request, root: Path) -> Response:
        """What follows `path` in the query is the page's own, such as the words to mark."""
        status = self._cards.of(root).entry.status
        path = request.args.get("path") or (status and status.home) or "_mirror/report.html"
        query = request.query_string.decode(errors="replace").partition("&")[2]
        address = self._viewer.address(root, path)
        return redirect(f"{address}?{query}" if query else address, 303)

    def earlier(self, request: Request, root: Path) -> Response:
        """One page as a run left it. As a stranger's markup, it too is on the copy's origin."""
        query = urlencode({name: request.args.get(name, "") for name in ("url", "at")})
        return redirect(f"{self._viewer.address(root, EARLIER)}?{query}", 303)

    def download(self, request: Request, root: Path) -> Response:
        task = self._cards.of(root).task
        if not (task and isinstance(task.result, Exported) and task.result.path.is_file()):
            raise NotFound("That export is no longer there. Export the copy again.")
        file = task.result.path
        return send_file(file, request.environ, media.BINARY, True, name_of(file), etag=False)

    def script(self, request: Request) -> Response:
        return Response(assets.read("ui/ui.js"), mimetype="text/javascript")

    def _hits(self, card: Card, query: str, most: int) -> tuple[Hits, str]:
        try:
            with self._searching:
                return Copy(card.root).search(query, most), ""
        except MirrorError as error:
            return Hits(), str(error)


def render(request: Request, name: str, error: str = "", /, **values: object) -> Response:
    page = assets.encoded(
        f"ui/templates/{name}.html",
        top=f"{request.script_root}/",
        error=error,
        when=_when,
        common=labels.COMMON,
        reworded=messages.reworded,
        listed=limits.UI_LISTED,
        **values,
    )
    return Response(page, 400 if error else 200, mimetype=media.HTML)


def _from_home(folder: Path) -> Path:
    home = os.path.expanduser("~")
    return "~" / folder.relative_to(home) if folder.is_relative_to(home) else folder


def _when(seconds: float) -> str:
    return time.strftime("%d %b %Y, %H:%M", time.localtime(seconds)).lstrip("0")
