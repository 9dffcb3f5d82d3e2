"""The checkout's virtual environment, made and kept up to date with setup.cfg.

Standard input and output belong to the caller's command, so set-up uses neither.
"""

import contextlib
import importlib.util
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SETUP = ROOT / "setup.cfg"
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def note(text: str) -> None:
    print(text, file=sys.stderr)


def succeeds(*words: str | Path) -> bool:
    return not subprocess.call(words, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr)


def prepare(extra: str = "") -> None:
    """Install mirror with an extra, unless that is done, and put its programs first on PATH."""
    with _locked():
        # A virtual environment breaks when the checkout moves or its Python is removed.
        if _read(VENV / "checkout") != f"{ROOT}\n" or not PYTHON.exists():
            _create()
        stamp = VENV / f"installed-{extra}".rstrip("-")
        if _read(stamp) != _read(SETUP):
            note(f"Installing mirror{extra and f'[{extra}]'}. This happens once.")
            if not _install(extra):
                sys.exit("pip could not install the dependencies. See its message above.")
            succeeds(PYTHON, "-m", "compileall", "-q", "mirror")  # As a plain install would.
            stamp.write_text(_read(SETUP), "utf-8")
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", "")])


def _create() -> None:
    if not importlib.util.find_spec("ensurepip"):
        sys.exit(f"{sys.executable} cannot make a virtual environment. Install python3-venv.")
    note(f"Making a virtual environment in {VENV}")
    if not succeeds(sys.executable, "-m", "venv", "--clear", VENV):
        sys.exit(f"Cannot make {VENV}.")
    (VENV / "checkout").write_text(f"{ROOT}\n", "utf-8")


def _install(extra: str) -> bool:
    pip = (PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check")
    # An older wheel is better than a newer source that needs a compiler.
    return succeeds(*pip, "--prefer-binary", "-e", f".[{extra}]" if extra else ".")


def _read(file: Path) -> str:
    return file.read_text("utf-8") if file.is_file() else ""


@contextlib.contextmanager
def _locked() -> Iterator[None]:
    """Two first runs at once would undo each other."""
    with SETUP.open() as held:
        if sys.platform != "win32":
            import fcntl

            with contextlib.suppress(OSError):  # Some network disks have no locks.
                fcntl.flock(held, fcntl.LOCK_EX)
        yield
