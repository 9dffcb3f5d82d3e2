"""What a browser's report on a page of the copy means."""

import os
import posixpath
import re
from collections.abc import Iterable
from functools import cached_property
from urllib.parse import unquote

from mirror import urls
from mirror.browser import replay, requests
from mirror.browser.visits import Act, Report, Request, Step
from mirror.links import traits
from mirror.model import Capture, Fault, Links, State, Use
from mirror.policy import rules, trackers
from mirror.results.verification import Finding, Group, Problem
from mirror.store.snapshot import Snapshot
from mirror.urls import exchanges
from mirror.urls.naming import ADDED

# Shares of the original's words that the copy does not show.
_SUSPECT = 0.1
_FEW_WORDS = 12
_BADGES = 1  # A page works without one image from another host, such as its maker's logo.
_ACROSS_FRAMES = "Blocked a frame with origin"


class Judge:
    """Gathers the findings of a check, each once."""

    def __init__(self, copy: Snapshot) -> None:
        self.lacking: dict[str, Links] = {}  # By page, what a repair should fetch.
        self.controls = 0
        self._copy = copy
        self._root = copy.root.resolve().as_uri() + "/"
        self._scope = copy.scope()
        if copy.facts.signed_in:
            self._scope.sign_in()
        self._found: dict[tuple[Problem, str], Finding] = {}

    @property
    def findings(self) -> list[Finding]:
        return list(self._found.values())

    def requests(self, page: Capture, report: Report, online: Iterable[Request]) -> None:
        self.controls += report.controls
        for request in online:
            if not trackers.is_tracker(request.url):
                self._note(Group.NETWORK, Problem.ASSET, request, "asked of the network", page)
        made = (Request(link, "link", Step(Act.OPEN)) for link in report.links)
        # What a page does as it goes to another file is never seen.
        ways = (r for r in report.unanswered if self._leads_to_file(r))
        ways = (r for r in ways if self._path(r) != page.path)
        leaving = {r.step for r in ways if r.step.act is Act.CLICK and f"/{ADDED}/" not in r.url}
        images = {r.url for r in report.unanswered if r.kind == "image"}
        foreign = {url for url in images if not self._scope.is_own(url)}
        badges = foreign if len(foreign) <= _BADGES else set()
        for request in report.unanswered:
            is_unseen = request.step in leaving and request.kind != "script"
            if is_unseen or self._leads_to_file(request):
                continue
            if request.url.startswith("file:"):
                self._file_failed(page, request)
            elif not requests.asks_server(request):
                group = Group.NETWORK if request.url in badges else Group.LOST
                self._missed(page, request, "not in the copy", group)
            elif request.step.act in (Act.OPEN, Act.TYPE):
                path = request._replace(url=request.url.partition("?")[0])
                self._note(Group.NETWORK, Problem.SERVER, path, "needs the site's server", page)
        # An application's router can show a page that has no file, unless a click proves otherwise.
        is_routed = traits.is_empty_shell(self._copy.document(page)) and not any(
            f"/{ADDED}/" in each.url for each in report.unanswered
        )
        group = Group.WARNING if is_routed else Group.LOST
        for request in made:
            if "?" not in request.url:
                is_outside = not urls.path(request.url).startswith(self._top_folder)
                detail = "not in the copy, though a script links to it"
                self._missed(page, request, detail, Group.WARNING if is_outside else group)

    def compare(self, page: Capture, ours: Report, theirs: Report | None, starved: bool) -> None:
        """`starved` tells that the original, too, went without something that it asked for."""
        is_sound = not (theirs and (theirs.errors or theirs.trouble or starved))
        is_sound &= not (theirs and any(map(requests.asks_server, theirs.unanswered)))
        for message, step in ours.errors:
            is_ours = theirs and is_sound and step.act is Act.OPEN
            detail = f"script error on {step}: {message}"
            if _ACROSS_FRAMES in message and not (theirs and _mentions_frames(theirs)):
                is_ours, detail = True, "reads another frame, which works only with mirror serve"
            group = Group.LOST if is_ours else Group.WARNING
            finding = Finding(group, Problem.SCRIPT, page.path, detail)
            self._found.setdefault((Problem.SCRIPT, message), finding)
        leaves = any(r.kind == "link" and r.step.act is Act.OPEN for r in ours.unanswered)
        if ours.trouble:
            is_ours = ours.is_blank and not (theirs and theirs.trouble)
            group = Group.LOST if is_ours else Group.WARNING
            self._blame(group, page, ours.trouble, Problem.STALLED)
        elif leaves:
            return
        elif ours.is_blank:
            if (not theirs.is_blank or not is_sound) if theirs else self._has_text(page):
                self._blame(Group.LOST, page, "blank")
        elif theirs and theirs.trouble:
            return
        elif theirs and (share := replay.share_lacking(theirs.words, ours.words)) > _SUSPECT:
            is_telling = is_sound or len(theirs.words.split()) > _FEW_WORDS
            is_lost = is_telling and replay.lacks_most(theirs.words, ours.words)
            detail = f"lacks {share:.0%} of the words that the original shows"
            self._blame(Group.LOST if is_lost else Group.WARNING, page, detail)

    def _has_text(self, page: Capture) -> bool:
        document = self._copy.document(page)
        if not (document and document.page):
            return True
        bodies = document.page.markup.select("body")
        return bool(document.page.all("script")) or any(each.text.strip() for each in bodies)

    def _missed(
        self, page: Capture, request: Request, detail: str, group: Group = Group.LOST
    ) -> None:
        copy = self._copy
        if not (asked := requests.wanted(request)):
            return
        url, use = asked
        hops, is_saved = copy.hops(url), bool(copy.place(url).path)
        if is_saved and Use.is_shown_page(use):
            return
        attempt = None if is_saved else copy.attempts.get(hops[-1])
        if attempt and attempt.state is not State.SAVED and attempt.status != 200:
            return  # The site lacks it too, or its failure is a finding already.
        if not is_saved and any(map(copy.skips.get, hops)):
            return
        is_embed = Use.is_frame(use) and not self._scope.is_own(url)  # Such as a video's player.
        if not is_saved and (is_embed or self._is_out_of_reach(url)):
            group = Group.NETWORK
        wanted, rule = self._scope.judge(url, use, 1, page.address)
        if wanted:
            links = self.lacking.setdefault(page.url, {})
            links[url] = links.get(url, 0) | use | Use.OBSERVED
            detail = "saved, but not for scripts to read" if is_saved else detail
            self._note(group, Problem.REQUEST, request._replace(url=url), detail, page)
        elif exchanges.method_of(url) != "GET":
            plain = request._replace(url=exchanges.url_of(url))
            self._note(Group.NETWORK, Problem.SERVER, plain, "needs the site's server", page)
        elif rule and not Use.is_link(use):
            self._note(Group.LEFT_OUT, Problem.RULE, request, rules.explain(rule).reason, page)

    def _is_out_of_reach(self, url: str) -> bool:
        """Whether a URL is on another site that gave the crawl nothing, which is a gap already."""
        return not self._scope.is_own(url) and _site(url) in self._sites_out_of_reach

    @cached_property
    def _top_folder(self) -> str:
        """The folder that holds all the site's pages. A script may take it for the root."""
        pages = (url for url, _, _ in self._copy.captures.pages() if self._scope.is_own(url))
        folders = [posixpath.dirname(urls.path(url)) for url in pages]
        return posixpath.commonpath(folders).rstrip("/") + "/" if folders else ""

    @cached_property
    def _sites_out_of_reach(self) -> set[str]:
        failed = (each for each in self._copy.failures() if each.fault is Fault.UNREACHABLE)
        return {_site(each.url) for each in failed} - set(map(_site, self._copy.paths))

    def _leads_to_file(self, request: Request) -> bool:
        """Our own pages are written last, so they may be yet to come."""
        if request.kind != "link" or not request.url.startswith(self._root):
            return False
        path = self._path(request)
        return path.startswith(f"{ADDED}/") or os.path.isfile(self._copy.root / path)

    def _path(self, request: Request) -> str:
        return unquote(request.url.partition("#")[0].partition("?")[0].removeprefix(self._root))

    def _file_failed(self, page: Capture, request: Request) -> None:
        """A name that no runtime saw, so that the browser took it for a file beside the page."""
        path = self._path(request)
        site = (
            self._copy.origin + "/" + request.url.removeprefix(self._root).removeprefix("file:///")
        )
        url = urls.resolve(site, site) if request.kind != "post" else None
        if url and self._copy.options.scripts == "adapt" and not self._copy.place(url).path:
            self._missed(page, request._replace(url=url), "not in the copy")
        elif url:
            self._note(Group.LOST, Problem.LOAD, request._replace(url=path), "fails to load", page)

    def _note(
        self, group: Group, kind: Problem, request: Request, detail: str, page: Capture
    ) -> None:
        finding = Finding(
            group, kind, request.url, f"{detail}, and needed on {request.step}", page.path
        )
        self._found.setdefault((kind, request.url), finding)

    def _blame(
        self, group: Group, page: Capture, detail: str, kind: Problem = Problem.BLANK
    ) -> None:
        self._found[kind, page.path] = Finding(group, kind, page.path, detail)


def _mentions_frames(report: Report) -> bool:
    return any(_ACROSS_FRAMES in message for message, _ in report.errors)


def _site(url: str) -> str:
    """Hosts such as i1.example.net and i2.example.net come and go together."""
    return re.sub(r"^[^.]+\.(?=[^.]+\.[a-z])", "", urls.authority(url))
