"""How many guessed URLs may be asked for. Guesses that prove right earn more."""

from collections import defaultdict, deque
from collections.abc import Iterator

from mirror import limits
from mirror.model import Job
from mirror.policy.budget import Budget

_EARNED = 6  # A right guess is paid back, and allows five more.


class _Line:
    """Guesses that wait for room in a budget."""

    def __init__(self, size: int) -> None:
        self.budget = Budget(size)
        self.waiting: deque[Job] = deque()

    def release(self) -> Iterator[Job]:
        while self.waiting and self.budget.try_to_spend():
            yield self.waiting.popleft()


class Guesses:
    """Each file has a budget of its own, so that one list of emoji cannot use up the site's."""

    def __init__(self) -> None:
        self._site = _Line(limits.WRONG_GUESSES)
        self._files = defaultdict[str, _Line](lambda: _Line(limits.WRONG_GUESSES_PER_FILE))

    def offer(self, job: Job) -> list[Job]:
        """Returns the guesses to ask for now, as `reward` does."""
        self._files[job.referrer].waiting.append(job)
        return self._release(job.referrer)

    def reward(self, job: Job, was_guess: bool) -> list[Job]:
        self._site.budget.earn(_EARNED if was_guess else 1)
        if was_guess and job.referrer in self._files:
            self._files[job.referrer].budget.earn(_EARNED)
        return self._release(job.referrer)

    def _release(self, referrer: str) -> list[Job]:
        if referrer in self._files:
            self._site.waiting += self._files[referrer].release()
        return list(self._site.release()) if self._site.waiting else []
