"""What the scripts do, on any system. The shell scripts and the .cmd files only find a Python.

usage: tasks.py run|demo|test [ARGUMENT]... | prepare [EXTRA] | install PACKAGE...
"""

import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

import system
from environment import PYTHON, ROOT, SETUP, prepare


def become_python(*words: str | Path) -> NoReturn:
    argv = [str(word) for word in (PYTHON, "-P", *words)]
    if sys.platform != "win32":
        os.execv(PYTHON, argv)
    # Windows has no exec. Ctrl-C reaches the child too, which must be left to wind down.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    sys.exit(subprocess.call(argv))


def test(words: list[str]) -> NoReturn:
    prepare("test")
    system.ensure_chromium()
    # Away from the checkout's top folder, pytest would search the caller's folder for tests.
    tests = ROOT / "tests"
    named = (Path(path) for word in words if os.path.exists(path := word.partition("::")[0]))
    is_chosen = any(path.resolve().is_relative_to(tests) for path in named)
    workers = str((os.cpu_count() or 1) + 1)  # Tests spend part of their time waiting.
    pytest = ("-m", "pytest", "-c", SETUP, "-n", workers, "--dist", "worksteal")
    become_python(*pytest, *words, *([] if is_chosen else [tests]))


def main() -> None:
    match sys.argv[1:]:
        case "run", *words:
            prepare()
            become_python("-m", "mirror", *words)
        case "demo", *words:
            prepare()
            become_python(ROOT / "scripts" / "example" / "demo.py", *words)
        case "test", *words:
            test(words)
        case "prepare", *extra:
            prepare("".join(extra))
        case "install", *names:
            sys.exit(not system.install_packages(*names))
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
