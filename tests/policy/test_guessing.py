from collections import deque

import pytest

from mirror import limits
from mirror.model import Job
from mirror.policy.guessing import Guesses


def asked(files, each, is_right):
    """How many guesses are asked for, when each of some scripts suggests as many."""
    guesses, waiting, count = Guesses(), deque(), 0
    for file in range(files):
        for n in range(each):
            waiting += guesses.offer(Job(f"http://h/{file}/{n}", referrer=f"http://h/{file}.js"))
    while waiting:
        job, count = waiting.popleft(), count + 1
        if is_right(int(job.url.rpartition("/")[2])):
            waiting += guesses.reward(job, was_guess=True)
    return count


@pytest.mark.parametrize(
    ("files", "each", "is_right", "count"),
    [
        (1, 50, lambda n: False, 50),
        (1, 1000, lambda n: False, limits.WRONG_GUESSES_PER_FILE),
        (20, 1000, lambda n: False, limits.WRONG_GUESSES),
        (1, 1000, lambda n: n == 0, limits.WRONG_GUESSES_PER_FILE + 6),
        (1, 1000, lambda n: n % 5 == 0, 1000),
        (3, 1000, lambda n: True, 3000),
    ],
)
def test_right_guesses_earn_more(files, each, is_right, count):
    assert asked(files, each, is_right) == count


def test_a_saved_page_makes_room_for_one_more_guess():
    guesses = Guesses()
    for n in range(limits.WRONG_GUESSES + 5):
        guesses.offer(Job(f"http://h/{n}", referrer=f"http://h/{n}.js"))
    assert len(guesses.reward(Job("http://h/page"), was_guess=False)) == 1
