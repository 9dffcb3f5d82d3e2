"""Pacing, retries and the frontier, with the time as a plain number."""

import heapq
import statistics

import pytest

from mirror.model import Failed, Fault, Job, RobotsJob, Unchanged
from mirror.options import Options
from mirror.policy import retry
from mirror.policy.frontier import Frontier
from mirror.policy.pacing import Pace

FINE, BUSY = Unchanged(), Failed(Fault.BUSY, "", 503)


def simulate(options, response_time, requests=3000):
    """How many requests were in flight as each began. `response_time` gets that and the time."""
    frontier, now, flying, loads = Frontier(options), 0.0, [], []
    for n in range(requests):
        frontier.push(Job(f"http://h/{n}"))
    while len(frontier):
        while frontier.take(now):
            loads.append(len(flying) + 1)
            heapq.heappush(flying, (now + response_time(loads[-1], now), now))
        now, started = heapq.heappop(flying)
        frontier.pace("http://h/").finished(FINE, started, now)
    return loads


def test_a_fixed_number_of_jobs_is_kept_to():
    assert max(simulate(Options(), lambda load, now: 0.2, 100)) == 8


def test_auto_reaches_32_while_response_times_stay_flat():
    loads = simulate(Options(jobs="auto"), lambda load, now: 0.2)
    assert loads.index(32) < 100 and max(loads) == 32


@pytest.mark.parametrize("capacity", [1, 4])
def test_auto_settles_near_what_the_server_can_take(capacity):
    loads = simulate(Options(jobs="auto"), lambda load, now: 0.1 * max(1, load / capacity))
    assert capacity <= statistics.median(loads[200:]) and max(loads[200:]) <= 2 * capacity + 1


def test_auto_gives_connections_back_and_regains_them():
    def response_time(load, now):
        return 0.1 * (load if 2 < now < 40 else 1)

    loads = simulate(Options(jobs="auto"), response_time)
    first = loads.index(32)
    assert min(loads[first + 100 :]) <= 2 and loads[-1] == 32


def test_a_burst_of_refusals_halves_the_connections_once_and_they_come_back():
    pace = Pace(Options())
    for _ in range(8):
        pace.finished(BUSY, 0.0, 1.0)
    assert pace.limit == 4
    pace.finished(BUSY, 1.5, 2.0)
    for _ in range(50):
        pace.finished(Failed(Fault.GONE, ""), 2.0, 3.0)
    assert pace.limit == 2
    for _ in range(50):
        pace.finished(FINE, 3.0, 4.0)
    assert pace.limit == 8


def test_a_bare_429_pauses_for_longer_each_time():
    pace, pauses = Pace(Options()), []
    for now in range(0, 700, 100):
        pace.finished(Failed(Fault.BUSY, "", 429), now, now + 1)
        pauses.append(pace.not_before - now - 1)
    assert pauses == [0.5, 1, 2, 4, 8, 8, 8]


def test_retry_after_pauses_one_host_and_not_the_others():
    frontier = Frontier(Options())
    for url in ("http://a/1", "https://www.a/2", "http://b/1"):
        frontier.push(Job(url))
    frontier.pace(frontier.take(0).url).finished(Failed(Fault.BUSY, "", 429, 30), 0, 1)
    assert (frontier.take(2).url, frontier.take(2), frontier.wake_at()) == ("http://b/1", None, 31)
    assert frontier.take(31).url == "https://www.a/2"


def test_a_retry_waits_for_its_time_and_then_goes_first():
    frontier = Frontier(Options())
    frontier.push(Job("http://a/retry"), due=5)
    assert (frontier.take(4), frontier.wake_at()) == (None, 5)
    frontier.push(Job("http://a/new"))
    assert frontier.take(5).url == "http://a/retry"


def test_withdrawing_takes_one_origin_and_leaves_robots_txt():
    frontier = Frontier(Options())
    staying = [
        Job("https://a/"),
        RobotsJob("http://a/robots.txt", origin="https://a"),
        Job("http://b/"),
    ]
    for job in (*staying, Job("http://a/1")):
        frontier.push(job)
    frontier.push(Job("http://a/2"), due=9)
    assert {job.url for job in frontier.withdraw("http://a/")} == {"http://a/1", "http://a/2"}
    assert (set(frontier), len(frontier)) == (set(staying), 3)


def test_random_waits_lie_between_half_and_one_and_a_half():
    pace, pauses = Pace(Options(wait=2, random_wait=True)), set()
    for now in range(0, 1000, 10):
        pace.finished(FINE, now, now)
        pauses.add(pace.not_before - now)
    assert len(pauses) > 50 and min(pauses) >= 1 and max(pauses) <= 3


@pytest.mark.parametrize(
    ("failed", "options", "delays"),
    [
        (Failed(Fault.SERVER, ""), {}, [1, 2, 4]),
        (Failed(Fault.SERVER, ""), {"tries": 7}, [1, 2, 4, 8, 10, 10]),
        (Failed(Fault.TIMEOUT, ""), {}, [1]),
        (Failed(Fault.BUSY, "", 429, 30), {}, [30] * 5),
        (Failed(Fault.GONE, ""), {"tries": 0}, []),
        (Failed(Fault.TLS, ""), {}, []),
    ],
)
def test_the_waits_between_tries(failed, options, delays):
    given = [retry.delay(failed, attempt, Options(**options)) for attempt in range(1, 9)]
    assert given == delays + [None] * (8 - len(delays))
