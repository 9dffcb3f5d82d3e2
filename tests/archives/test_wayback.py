import json
import re
from datetime import UTC, datetime
from email.utils import format_datetime
from urllib.parse import parse_qsl

import pytest

from mirror import Copy, MirrorError
from mirror.archives import sources
from mirror.crawl.settings import Settings
from mirror.net.body import BodyError
from mirror.net.client import Outgoing
from mirror.ui import form
from mirror.urls import archived
from tests.sites.copies import tree
from tests.sites.server import Reply, page, png, redirect

SITE = "http://gone.example"
DATE = "20150601000000"


def moment(stamp):
    return datetime.strptime(stamp, "%Y%m%d%H%M%S").replace(tzinfo=UTC)


class Archive:
    """Replays captures as the Wayback Machine's documentation says, two index rows at a time."""

    def __init__(self, serve, captures, has_index=True):
        self.captures = {
            url if "://" in url else SITE + url: {
                stamp: reply if isinstance(reply, Reply) else Reply(reply)
                for stamp, reply in dated.items()
            }
            for url, dated in captures.items()
        }
        self.has_index = has_index
        self.server = serve()
        self.server.fallback = self.answer
        self.start = f"{self.server.origin}/web/20150601/{SITE}/"

    def answer(self, request):
        if request.path.startswith("/cdx/search/cdx?") and self.has_index:
            return self.index(dict(parse_qsl(request.path.partition("?")[2])))
        match = re.fullmatch(r"/web/(\d{14})id_/(.*)", request.path)
        if not match or match[2] not in self.captures:
            return Reply("Not archived", 404)
        asked, url = match.groups()
        stamp = min(self.captures[url], key=lambda each: abs(moment(each) - moment(asked)))
        if stamp != asked:
            return redirect(f"/web/{stamp}id_/{url}")
        reply = self.captures[url][stamp]
        headers = {**reply.headers, "Memento-Datetime": format_datetime(moment(stamp), True)}
        if "Location" in headers:
            headers["Location"] = f"/web/{stamp}id_/{headers['Location']}"
        return Reply(reply.body, reply.status, headers)

    def index(self, query):
        rows = [
            [url, stamp, str(reply.status), "text/html"]
            for url, dated in self.captures.items()
            for stamp, reply in dated.items()
            if query["url"] == url or (query.get("matchType") and query["url"] in url)
            if query.get("from", "0") <= stamp <= query.get("to", "9")
        ]
        if "showResumeKey" in query:
            at = int(query.get("resumeKey", "at 0").removeprefix("at "))
            rows = rows[at : at + 2] + ([[], [f"at+{at + 2}"]] if rows[at + 2 :] else [])
        return json.dumps([["original", "timestamp", "statuscode", "mimetype"], *rows])


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("web.archive.org/web/2015/example.org/a", "http://example.org/a"),
        ("https://web.archive.org/web/2015*/https://example.org/", "https://example.org/"),
        ("https://archive.example/c/20150601if_/http:/example.org/?a=1", "http://example.org/?a=1"),
        ("https://example.org/2015/a-post.html", None),
        ("https://example.org/2015/", None),
        ("https://example.org/go?to=/2015/http://example.net/", None),
    ],
)
def test_which_addresses_name_a_capture(typed, url):
    assert getattr(archived.typed_capture(typed), "url", None) == url


def test_a_site_comes_back_as_it_was_at_a_date(serve, crawl):
    live = serve({"/i.png": png()})
    front = page("moved", "lost.html", text=f'then <img src="{live.origin}/i.png">')
    archive = Archive(
        serve,
        {
            "/": {"20100101000000": page(text="early"), "20150520000000": front},
            "/moved": {DATE: redirect(f"{SITE}/new.html", 301)},
            "/new.html": {"20150710000000": page(text="new")},
            "/orphan.html": {DATE: page(text="alone")},
            "/spam.html": {"20230101000000": page(text="a later owner's")},
            f"{live.origin}/i.png": {DATE: png(3)},
        },
    )
    summary = crawl(archive.start, wait=0)
    files = tree(summary.folder)
    assert summary.folder.name == "gone.example"
    assert b"then" in files["index.html"]
    assert {"new.html", "orphan.html"} <= files.keys()
    assert "spam.html" not in files
    assert png(3) in files.values()
    assert [gap.text for gap in summary.status.missing] == ["The archive lacks 1 page of the site."]
    assert "between 2015-05-20 and 2015-07-10" in summary.report.read_text("utf-8")
    assert Copy(summary.folder).update().exit_code == 0
    assert live.log == []


@pytest.mark.parametrize(
    "bad",
    [
        Reply("Oops", 500),
        Reply("Not found", 404),
        page(text="This domain is for sale."),
        redirect("http://seller.example/"),
        redirect(f"{SITE}/"),
    ],
)
def test_a_bad_capture_is_passed_over(serve, crawl, bad):
    dated = {DATE: bad, "20140101000000": page(text="good"), "20100101000000": page(text="early")}
    summary = crawl(Archive(serve, {"/": dated}).start, wait=0)
    assert b"good" in tree(summary.folder)["index.html"]


def test_an_archive_without_an_index_gives_what_is_linked(serve, crawl):
    captures = {"/": {DATE: page("a.html")}, "/a.html": {DATE: page()}, "/b.html": {DATE: page()}}
    summary = crawl(Archive(serve, captures, has_index=False).start, wait=0)
    assert (sorted(tree(summary.folder)), summary.exit_code) == (["a.html", "index.html"], 0)


def test_it_is_polite_unasked_and_a_stopped_run_carries_on(serve, crawl):
    archive = Archive(serve, {"/": {DATE: page("a.html")}, "/a.html": {DATE: page()}})
    busy = f"/web/{DATE}id_/{SITE}/a.html"
    archive.server.routes[busy] = Reply(status=429, headers={"Retry-After": "3600"})
    summary = crawl(archive.start)
    assert summary.stopped
    copy = Copy(summary.folder)
    assert {"jobs": 2, "wait": 1}.items() <= copy.settings().options.items()
    del archive.server.routes[busy]
    archive.server.log.clear()
    assert copy.update(wait=0).status.whole
    assert [path for path in archive.server.asked if "id_" in path] == [busy]


def test_a_429_that_names_no_time_is_given_a_long_one(serve):
    archive = Archive(serve, {})
    archive.server.fallback = Reply(status=429)
    settings = Settings([archive.start], {})
    client = sources.client(settings.options, [], print)
    with pytest.raises(BodyError) as raised, client.open(Outgoing(f"{SITE}/", {})):
        pass
    assert raised.value.failed.retry_after == 60


def test_a_redirect_out_of_the_archive_is_not_followed(serve, crawl):
    live = serve({"/": page()})
    archive = Archive(serve, {})
    archive.server.fallback = redirect(live.url)
    summary = crawl(f"{archive.server.origin}/web/2015/{live.url}", wait=0)
    assert (summary.files, live.log) == (0, [])


def test_a_date_that_does_not_exist_is_refused(serve, crawl):
    with pytest.raises(MirrorError, match="20151399 is not a date"):
        crawl(Archive(serve, {}).start.replace("20150601", "20151399"))


def test_the_form_names_the_copy_for_the_site(serve, tmp_path):
    archive = Archive(serve, {})
    order = form.new(tmp_path, {"address": archive.start})
    assert order.root == tmp_path / "gone.example"
    assert f"--archive {archive.server.origin}/web/20150601/" in order.command
