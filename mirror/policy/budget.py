"""How much may be tried in vain. Guesses, variants, series of files and visits each have one."""


class Budget:
    """Each try spends one, and a try that finds something earns more.

    So a line of search goes on for as long as it is fruitful, and costs little when it is not.
    """

    def __init__(self, size: int) -> None:
        self._left = size

    @property
    def left(self) -> int:
        return self._left

    @property
    def has_room(self) -> bool:
        return self._left > 0

    def spend(self) -> None:
        """Count a try that is made whether or not there is room."""
        self._left -= 1

    def try_to_spend(self) -> bool:
        """Count a try if there is room for one. Returns whether there was."""
        if has_room := self.has_room:
            self.spend()
        return has_room

    def earn(self, amount: int) -> None:
        self._left += amount

    def reset(self) -> None:
        """Leave neither room nor debt."""
        self._left = 0
