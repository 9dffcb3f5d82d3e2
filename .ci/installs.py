"""Check that a wheel gives a whole `mirror` outside the checkout.

It is made from the last commit, so that no stray file in the checkout can hide a gap.
"""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
EXAMPLE = PROJECT / "scripts" / "example"
PIP = ("-m", "pip", "--quiet", "--disable-pip-version-check")


def run(*words: object, cwd: Path) -> str:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    argv = list(map(str, words))
    return subprocess.check_output(argv, cwd=cwd, env=environment, text=True, timeout=240)


def require(folder: Path, names: list[str]) -> None:
    if missing := [name for name in names if not (folder / name).is_file()]:
        sys.exit(f"{folder} lacks {', '.join(missing)}")


def check_install(source: object, commit: str, place: Path) -> None:
    venv.create(place / "venv", with_pip=True, symlinks=True)
    python = place / "venv" / "bin" / "python"
    run(python, *PIP, "install", source, cwd=place)

    tracked = run("git", "ls-tree", "-r", "--name-only", commit, "mirror", cwd=PROJECT)
    shipped = [name for name in tracked.splitlines() if not name.endswith(".d.ts")]
    require(next(place.glob("venv/lib/*/site-packages")), shipped)

    version = run(python.with_name("mirror"), "--version", cwd=place).strip()
    run(python, EXAMPLE / "demo.py", "--quiet", "--search-page", cwd=place)
    copy = next((place / "demo-copy").iterdir())
    site = EXAMPLE / "site"
    require(copy, [str(file.relative_to(site)) for file in site.rglob("*") if file.is_file()])
    run(python.with_name("mirror"), "verify", copy, cwd=place)
    print(f"{place.name}: {version} has its {len(shipped)} files, and mirrors the example site.")


def check_ui(program: Path) -> None:
    test = "tests/ui/test_round.py::test_the_whole_round"
    environment = {**os.environ, "MIRROR_PROGRAM": str(program)}
    argv = [sys.executable, "-m", "pytest", "-q", "-m", "slow", test]
    subprocess.run(argv, cwd=PROJECT, env=environment, timeout=240, check=True)


def main() -> None:
    commit = run("git", "rev-parse", "HEAD", cwd=PROJECT).strip()
    repository = f"git+{PROJECT.as_uri()}@{commit}"
    with tempfile.TemporaryDirectory(prefix="mirror-installs-") as name:
        scratch = Path(name)
        run(sys.executable, *PIP, "wheel", "--no-deps", repository, cwd=scratch)
        check_install(next(scratch.glob("*.whl")), commit, scratch / "wheel")
        check_ui(scratch / "wheel" / "venv" / "bin" / "mirror")


if __name__ == "__main__":
    main()
