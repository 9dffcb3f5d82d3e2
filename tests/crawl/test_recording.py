"""Recorder, Cache and Redirects."""

import hashlib

import pytest

from mirror.crawl.cache import Cache
from mirror.crawl.recorder import Recorder
from mirror.crawl.redirects import Redirects
from mirror.crawl.result import Result
from mirror.model import Body, Failed, Fault, Job, Redirected, Use
from mirror.options import Options

FILE = Job("http://h/a.pdf", "http://h/")


@pytest.fixture
def recorder(scope, seen, store, stats):
    seen.want(FILE.url, Use.LINK, 1)
    return Recorder(Options(), scope, seen, store, stats)


def save(recorder, data):
    body = Body(
        {"etag": '"1"'}, "application/pdf", len(data), hashlib.sha256(data).hexdigest(), data
    )
    return recorder.save(Result(FILE, body), body)


def test_a_file_takes_its_name_only_with_the_commit(recorder, store):
    file = store.root / save(recorder, b"one").capture.path
    assert not file.exists()
    store.commit()
    assert file.read_bytes() == b"one"


@pytest.mark.parametrize(("fault", "code"), [(Fault.SERVER, 8), (Fault.GONE, 0)])
def test_a_failure_keeps_the_capture(recorder, store, stats, fault, code):
    capture = save(recorder, b"one").capture
    assert not recorder.fail(FILE, Failed(fault, "no")).is_saved
    assert store.captures.get(FILE.url) == capture and stats.exit_code == code


def test_an_answer_is_current_for_its_round_and_then_revalidated(recorder, scope, store):
    cache = Cache(Options(), scope, store)
    assert not cache.is_current(FILE)
    save(recorder, b"one")
    assert cache.is_current(FILE)
    store.remember(round=2)
    assert not cache.is_current(FILE) and cache.conditional(FILE).etag == '"1"'


def test_each_hop_is_a_job_under_the_rules(make_follower, scope, seen, store, stats):
    redirects = Redirects(scope, seen, store, stats, make_follower())
    for name in "ab":
        seen.want(f"http://h/{name}", Use.LINK, 1)
    [hop] = redirects.follow(Job("http://h/a"), Redirected(301, "http://h/new", "top"))
    assert (hop.url, hop.hops, store.place("http://h/a").fragment) == ("http://h/new", 1, "top")
    assert redirects.follow(Job("http://h/b"), Redirected(301, "http://other/")) == []
    assert redirects.objection(hop, Redirected(302, hop.url)).reason == "too many redirects"
