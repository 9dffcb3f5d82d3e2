import threading

import pytest

from mirror.crawl.queue import Queue
from mirror.model import Job, Refused, RobotsJob
from mirror.options import Options

A, B, C, D = (f"http://h/{name}" for name in "abcd")


@pytest.fixture
def q():
    return Queue(Options())


def test_it_holds_whatever_waits_for_any_reason(q):
    q.append(A)
    q.add(Job(B))
    q.park(Job(C))
    q.send(Job(D), delay=60)
    assert len(q) == 4 and sorted(q) == [A, B, C, D] and C in q


def test_a_popped_url_keeps_its_job_until_it_is_claimed(q):
    q.add(job := Job(A, referrer=B, depth=3))
    assert (q.pop(), len(q)) == (A, 0)
    assert (q.claim(A), q.claim(A)) == (job, None)
    with pytest.raises(IndexError):
        q.pop()


def test_it_is_busy_until_a_taken_job_is_done(q):
    q.send(Job(A))
    job = q.take(q.shift)
    assert q.is_busy and not q
    q.done(job)
    assert not q.is_busy


def test_recalled_jobs_are_as_they_were_before_they_were_sent(q):
    q.send(Job(A, attempt=3, etag="x"))
    q.take(q.shift)
    q.send(RobotsJob("http://h/robots.txt", origin="http://h"))
    q.answer(Job(B, hops=2), Refused("robots"))
    assert q.recall() == [Job(A), Job(B)]
    assert not q and not q.is_busy


def test_a_dismissed_worker_stops_waiting(q):
    taken, shift = [], q.shift
    worker = threading.Thread(target=lambda: taken.append(q.take(shift)))
    worker.start()
    q.dismiss_workers()
    worker.join()
    assert taken == [None]
