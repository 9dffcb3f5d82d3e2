"""What each status and header means. These need no socket."""

import pytest
import responses

from mirror import urls
from mirror.model import Body, Failed, Fault, Job, Redirected, Refused, Unchanged
from mirror.net import download
from mirror.net.client import Client
from mirror.options import Options
from mirror.store.spool import Spool

URL = "https://site.test/d/file"
DATE = "Wed, 01 Jan 2020 00:00:00 GMT"


@pytest.fixture
def fetch(tmp_path):
    def run(job=None, options=None, **reply):
        client = Client(Options(**options or {}), [urls.parse_typed(URL)])
        with responses.RequestsMock() as mock:
            mock.get(URL, **reply)
            outcome = download.fetch(client, job or Job(URL), Spool(tmp_path, URL))
            run.sent = mock.calls[0].request.headers
        return outcome

    return run


@pytest.mark.parametrize(
    ("fault", "statuses"),
    [
        (Fault.GONE, [204, 404, 410]),
        (Fault.AUTH, [401, 407]),
        (Fault.BUSY, [429, 503]),
        (Fault.SERVER, [408, 500, 502, 504, 522]),
        (Fault.REFUSED, [202, 300, 302, 304, 400, 403, 416, 451, 501]),
    ],
)
def test_statuses(fetch, fault, statuses):
    outcomes = [fetch(status=status) for status in statuses]
    assert [(each.fault, each.status) for each in outcomes] == [(fault, s) for s in statuses]


def test_a_challenge_is_not_retried(fetch):
    assert fetch(status=503, headers={"cf-mitigated": "challenge"}).fault is Fault.REFUSED


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("7", 7),
        ("1.5", 1.5),
        ("Wed, 01 Jan 2020 00:00:30 GMT", 30),
        ("soon", 2),
        ("-1", 2),
        ("²", 2),
    ],
)
def test_retry_after(fetch, value, seconds):
    assert fetch(status=429, headers={"Retry-After": value, "Date": DATE}).retry_after == seconds


@pytest.mark.parametrize(
    ("location", "target", "fragment"),
    [
        ("../x#a b", "https://site.test/x", "a%20b"),
        ("/caf\xe9", "https://site.test/caf%E9", ""),
        ("//me:secret@other.test", "https://other.test/", ""),
    ],
)
def test_redirects(fetch, location, target, fragment):
    assert fetch(status=301, headers={"Location": location}) == Redirected(301, target, fragment)


@pytest.mark.parametrize("location", ["file:///etc/passwd", "mailto:a@b", "http://[", "data:,x"])
def test_redirects_that_leave_the_web(fetch, location):
    assert isinstance(fetch(status=302, headers={"Location": location}), Failed)


def test_validators_are_sent_back(fetch):
    assert fetch(Job(URL, etag='"v1-gzip"', modified=DATE), status=304) == Unchanged()
    assert fetch.sent["If-None-Match"] == '"v1-gzip", "v1"'
    assert fetch.sent["If-Modified-Since"] == DATE


def test_other_hosts_learn_only_the_referrers_origin(fetch):
    fetch(Job(URL, referrer="https://home.test/private?q=1"))
    assert fetch.sent["Referer"] == "https://home.test/"


def test_only_harmless_headers_are_kept(fetch):
    headers = {"Set-Cookie": "id=secret", "X-Token": "secret", "ETag": '"1"'}
    body = fetch(body=b"%PDF-1.7", content_type="text/html", headers=headers)
    assert body.headers == {"content-type": "text/html", "etag": '"1"'}
    assert (body.media_type, body.content) == ("application/pdf", b"%PDF-1.7")


@pytest.mark.parametrize(
    "value",
    ['attachment; filename="é.pdf"'.encode().decode("latin-1"), "a; filename*=UTF-8''%C3%A9.pdf"],
)
def test_an_offered_name(fetch, value):
    assert fetch(body=b"x", headers={"Content-Disposition": value}).offered_name == "é.pdf"


@pytest.mark.parametrize(("span", "kind"), [("0-2/3", Body), ("0-2/9", Failed), ("4-6/9", Failed)])
def test_a_part_is_never_taken_for_the_whole(fetch, span, kind):
    outcome = fetch(status=206, body=b"abc", headers={"Content-Range": f"bytes {span}"})
    assert isinstance(outcome, kind)


@pytest.mark.parametrize("has_length", [True, False])
def test_max_file_size(fetch, has_length):
    outcome = fetch(
        None, {"max_file_size": 5}, body=b"123456", auto_calculate_content_length=has_length
    )
    assert outcome == Refused("max-size")
