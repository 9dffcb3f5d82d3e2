"""The programs that race. Each is set to make a browsable copy, if it can, and to stay on site."""

import platform
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

_CRAWLERS = Path(__file__).parent.parent / "crawlers"
_MIRROR = (sys.executable, "-P", "-m", "mirror")
_OURS = "-q --no-external-assets -P . {url}"
_PLAIN = f"--no-render --no-search-page {_OURS}"
_WGETS = "--no-config -q -m -k -K -p -E -np -D 127.0.0.1 {url}"
# HTTrack throttles itself unless told not to.
_HTTRACK = "{url} -O . -q -Q -c{jobs} -A0 -%c0 --disable-security-limits -* +{host}/*"


@dataclass(frozen=True)
class Tool:
    title: str
    program: tuple[str, ...]
    arguments: str
    note: str = ""
    when_far: str = ""  # More arguments, that help only when there is a round trip.
    is_small: bool = False  # One of scripts/crawlers, which only download.

    @property
    def is_installed(self) -> bool:
        return bool(shutil.which(self.program[0]))

    def label(self) -> str:
        """The title, with the version that the program itself reports."""
        if self.is_small:
            return self.title
        said = subprocess.run([*self.program, "--version"], capture_output=True, text=True).stdout
        version = re.search(r"\d+\.\d+[\d.-]*", said)
        return f"{self.title} {version[0] if version else '(unknown version)'}{self.note}"

    def command(self, url: str, jobs: int, rtt: float) -> list[str]:
        words = self.arguments.split() + (self.when_far.split() if rtt else [])
        fields = {"url": url, "host": urlsplit(url).netloc, "jobs": jobs}
        return [*self.program, *(word.format(**fields) for word in words)]


def _small(name: str, title: str) -> Tool:
    program = (sys.executable, "-P", str(_CRAWLERS / f"{name}.py"))
    return Tool(title, program, "{url} . {jobs}", is_small=True)


TOOLS = {
    "mirror": Tool("mirror", _MIRROR, _PLAIN + " -j {jobs}"),
    "default": Tool("mirror", _MIRROR, _OURS + " -j {jobs}", note=", with its browser phase"),
    "auto": Tool("mirror", _MIRROR, _PLAIN + " -j auto", note=", -j auto"),
    "wget2": Tool("wget2", ("wget2",), _WGETS + " --max-threads={jobs}"),
    # -%N0 stops it waiting for each link's type: much faster from afar, much slower nearby.
    "httrack": Tool("HTTrack", ("httrack",), _HTTRACK, when_far="-%N0"),
    "wget": Tool("wget", ("wget",), _WGETS, note=", one connection"),
    "callbacks": _small("callbacks", "selectors and callbacks"),
    "coroutines": _small("coroutines", "asyncio and aiohttp"),
    "textbook": _small("textbook", "textbook thread pool"),
}
CHORES = {"verify": "verify .", "search index": "search . page", "diff": "diff ."}
PYTHON = f"{platform.python_implementation()} {platform.python_version()}"
