"""Cookies that record a reader's choice, such as a language or the mobile view.

A crawl follows every link, so if it kept these, one `?lang=` link would change all later pages.
"""

import re

from mirror import urls

_NAME = re.compile(r"lang|locale|culture|mobile|desktop|format|theme|skin|style|curren|view|sort")
_SESSION_LENGTH = 24  # From here on, a value may be what identifies the visitor.
_YES = ("1", "ok", "on", "yes", "true")


def is_choice(url: str, set_cookie: str) -> bool:
    """Whether a Set-Cookie line is named like a preference, or repeats a value from the URL."""
    name, _, value = (part.strip() for part in set_cookie.lower().partition(";")[0].partition("="))
    if len(value) >= _SESSION_LENGTH:
        return False
    offered = re.findall(r"=([^&;]+)", urls.target(url).lower())
    return bool(_NAME.search(name)) or (value in offered and value not in _YES)
