"""Real key presses, which a page cannot tell from a person's."""

from mirror.browser.devtools import Session

_ARROWS = {"ArrowRight": 39, "ArrowDown": 40}  # With their key codes.


class Keyboard:
    """Each method returns when the page has handled the keys."""

    def __init__(self, session: Session) -> None:
        self._session = session

    async def press_arrow(self, name: str) -> None:
        await self._press(key=name, code=name, windowsVirtualKeyCode=_ARROWS[name])

    async def type(self, word: str) -> None:
        """Only the last letter is a key press, so the page searches once."""
        await self._session.send("Input.insertText", text=word[:-1])
        last = word[-1]
        key_code = ord(last.upper()) if last.isascii() and last.isalnum() else 0
        await self._press(key=last, text=last, windowsVirtualKeyCode=key_code)

    async def _press(self, **key: object) -> None:
        await self._session.send("Input.dispatchKeyEvent", type="keyDown", **key)
        await self._session.send("Input.dispatchKeyEvent", type="keyUp", **key)
