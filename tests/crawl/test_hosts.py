import pytest

from mirror.crawl.hosts import Hosts
from mirror.crawl.queue import Queue
from mirror.model import Body, Failed, Fault, Job, Refused, RobotsJob
from mirror.options import Options


@pytest.fixture
def q():
    return Queue(Options())


@pytest.fixture
def hosts(scope, q, stats):
    return Hosts(Options(), scope, q, stats, {})


def answer_robots(hosts, q, text):
    job = q.take(q.shift)
    assert isinstance(job, RobotsJob) and not q.has_requests
    hosts.read_robots(job, Body({}, "text/plain", len(text), "", text))


def test_jobs_wait_for_robots_txt_and_then_obey_it(hosts, q):
    for name in ("open", "shut"):
        hosts.send(Job(f"http://h/{name}"))
    answer_robots(hosts, q, b"User-agent: *\nDisallow: /shut")
    assert q.take_answered().outcome == Refused("robots")
    assert list(q) == ["http://h/open"]


@pytest.mark.parametrize(
    ("fault", "attempt", "is_retried"),
    [(Fault.SERVER, 1, True), (Fault.SERVER, 4, False), (Fault.GONE, 1, False)],
)
def test_only_a_passing_fault_is_tried_again(hosts, q, fault, attempt, is_retried):
    hosts.prefetch_robots("http://h/")
    answer_robots(hosts, q, b"")
    assert hosts.retry(Job("http://h/a", attempt=attempt), Failed(fault, "no")) == is_retried
    assert ("http://h/a" in q) == is_retried
