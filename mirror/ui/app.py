"""Which page or action answers each request."""

from collections.abc import Callable
from pathlib import Path

from werkzeug.routing import Map, Rule
from werkzeug.utils import redirect
from werkzeug.wrappers import Request, Response

from mirror.errors import MirrorError
from mirror.ui import form, messages
from mirror.ui.actions import Actions
from mirror.ui.cards import Cards, link
from mirror.ui.jobs import Jobs
from mirror.ui.pages import Pages
from mirror.ui.shelf import Shelf

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; img-src data:; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_COPY = "/copies/<name>/"


class Application:
    """The routes of `mirror ui`, for one folder of copies."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._jobs = Jobs()
        self._cards = Cards(Shelf(folder), self._jobs)
        self._pages = pages = Pages(folder, self._cards)
        do = Actions(folder, self._cards, self._jobs)
        of_copies = (pages.open, pages.earlier, pages.changes, pages.confirm, pages.download)
        shown: dict[str, Callable[..., Response]] = {
            "/": pages.shelf,
            "/search": pages.search,
            "/ui.js": pages.script,
            _COPY: pages.copy,
            **{_COPY + page.__name__: page for page in of_copies},
        }
        on_crawls = (
            do.update,
            do.resume,
            do.lift,
            do.sign_in,
            do.accept,
            do.pause,
            do.cancel,
            do.dismiss,
        )
        on_copies = (do.check, do.repair, do.export, do.restore, do.reveal, do.close, do.delete)
        done: dict[str, Callable[..., object]] = {
            "/add": do.add,
            "/command": self._command,
            _COPY + "command": self._command,
            **{_COPY + action.__name__: action for action in (*on_crawls, *on_copies)},
        }
        self._routes = Map(
            [Rule(path, endpoint=page, methods=["GET"]) for path, page in shown.items()]
            + [Rule(path, endpoint=action, methods=["POST"]) for path, action in done.items()],
            strict_slashes=False,
            merge_slashes=False,
        )

    def respond(self, request: Request) -> Response:
        answer, named = self._routes.bind_to_environ(request.environ).match()
        roots = [self._cards.find(name) for name in named.values()]
        try:
            response = answer(request, *roots)
        except MirrorError as error:
            response = self._refusal(request, roots, str(error))
        if not isinstance(response, Response):
            page = _came_from(request, roots) if response is None else response
            response = redirect(f"{request.script_root}/{page}", 303)
        response.headers["Content-Security-Policy"] = _POLICY
        return response

    def close(self) -> None:
        """Pause every crawl, and wait until what it saved is browsable."""
        self._jobs.close()

    def _refusal(self, request: Request, roots: list[Path], message: str) -> Response:
        if roots and "from_shelf" not in request.form:
            return self._pages.copy(request, roots[0], message)
        return self._pages.shelf(request, message)

    def _command(self, request: Request, root: Path | None = None) -> Response:
        """The command that matches a form, as it is filled in."""
        texts = request.form
        try:
            order = form.update(root, texts) if root else form.new(self._folder, texts)
        except MirrorError as error:
            return Response(messages.reworded(str(error)), 400)
        return Response(order.command)


def _came_from(request: Request, roots: list[Path]) -> str:
    """On the shelf, the fragment keeps the place for the eye and for the Tab key."""
    if not roots:
        return ""
    return f"#{link(roots[0])}" if "from_shelf" in request.form else link(roots[0])
