"""How many guessed URLs may be asked for. Guesses that prove right earn more."""

from collections import defaultdict, deque
from collections.abc import Iterator

from mirror import limits
from mirror.model import Job

_EARNED = 6  # A right guess is paid back, and allows five more.


class _Allowance:
    def __init__(self, size: int) -> None:
        self.left = size
        self.waiting: deque[Job] = deque()

    def release(self) -> Iterator[Job]:
        while self.waiting and self.left > 0:
            self.left -= 1
            yield self.waiting.popleft()


class Guesses:
    """Each file has an allowance of its own, so that one list of emoji cannot use up the site's."""

    def __init__(self) -> None:
        self._site = _Allowance(limits.WRONG_GUESSES)
        self._files = defaultdict[str, _Allowance](
            lambda: _Allowance(limits.WRONG_GUESSES_PER_FILE)
        )

    def offer(self, job: Job) -> list[Job]:
        """Returns the guesses to ask for now, as `reward` does."""
        self._files[job.referrer].waiting.append(job)
        return self._release(job.referrer)

    def reward(self, job: Job, was_guess: bool) -> list[Job]:
        self._site.left += _EARNED if was_guess else 1
        if was_guess and job.referrer in self._files:
            self._files[job.referrer].left += _EARNED
        return self._release(job.referrer)

    def _release(self, referrer: str) -> list[Job]:
        if referrer in self._files:
            self._site.waiting += self._files[referrer].release()
        return list(self._site.release()) if self._site.waiting else []
