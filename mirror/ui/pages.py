"""What a GET shows. Nothing here changes a copy."""

import os
import re
import threading
import time
from collections.abc import Mapping
from pathlib import Path

from werkzeug.exceptions import NotFound
from werkzeug.utils import redirect, send_file
from werkzeug.wrappers import Request, Response

from mirror import assets, limits
from mirror.copy import FORMATS, Copy
from mirror.errors import MirrorError
from mirror.results import Exported, Hits
from mirror.ui import form
from mirror.ui.cards import Card, Cards
from mirror.ui.shelf import name_of
from mirror.ui.viewer import Viewer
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
        texts: Mapping[str, str] = request.form if request.path == "/add" else {}
        return render(
            request,
            "shelf",
            error,
            folder=_from_home(self._folder),
            cards=self._cards.all(),
            address=re.sub("[^/]*:[^/]*@", "", texts.get("address", "")),  # Without a password.
            scope=texts.get("scope", "site"),
            kept="kept" in request.args,
            groups=form.groups_for_new(texts),
        )

    def copy(self, request: Request, root: Path, error: str = "") -> Response:
        card = self._cards.of(root)
        texts: Mapping[str, str] = form.as_texts(card.entry.options)
        if is_refused := "with_options" in request.form:
            texts = request.form
        groups = form.groups_for_update(texts)
        return render(
            request,
            "copy",
            error,
            card=card,
            groups=groups,
            formats=FORMATS.values(),
            is_refused=is_refused,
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
        if diff and diff.from_ == diff.to:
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
        found = [(card, *self._hits(card, query, most)) for card in cards if card.entry.verdict]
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
        path = request.args.get("path") or self._cards.of(root).entry.home or "_mirror/report.html"
        query = request.query_string.decode(errors="replace").partition("&")[2]
        address = self._viewer.address(root, path)
        return redirect(f"{address}?{query}" if query else address, 303)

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
        reworded=_reworded,
        listed=limits.UI_LISTED,
        **values,
    )
    return Response(page, 400 if error else 200, mimetype=media.HTML)


def _from_home(folder: Path) -> Path:
    home = os.path.expanduser("~")
    return "~" / folder.relative_to(home) if folder.is_relative_to(home) else folder


def _when(seconds: float) -> str:
    return time.strftime("%d %b %Y, %H:%M", time.localtime(seconds)).lstrip("0")


def _reworded(message: str) -> str:
    """The library's advice is for a terminal, or for the report."""
    message = message.replace("Run the same command again to retry", "Update to try again")
    message = message.replace("listed below", "listed in the report")
    return message.replace("run the same command again", "try again")
