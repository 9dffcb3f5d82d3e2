import configparser
import importlib.util
import re
import shlex
import sys
from pathlib import Path

from mirror.assets import extras


def test_each_extra_names_the_packages_of_the_setup_file():
    setup = configparser.ConfigParser()
    setup.read(Path(__file__).parents[1] / "setup.cfg")
    for extra, packages in extras.PACKAGES.items():
        required = setup["options.extras_require"][extra].split()
        assert [re.split("[<>=~]", each)[0] for each in required] == list(packages)


def test_pipx_is_asked_to_inject(tmp_path, monkeypatch):
    (tmp_path / "mirror-site").mkdir()
    (tmp_path / "mirror-site/pipx_metadata.json").write_text("{}")
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "mirror-site"))
    assert extras.install_command("zim") == "pipx inject --force mirror-site langcodes pillow"


def test_an_environment_without_pip_is_left_to_uv(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert extras.install_command("pdf").startswith("uv pip install --python ")


def test_any_other_uses_its_own_pip(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: object())
    words = shlex.split(extras.install_command("socks"), posix=sys.platform != "win32")
    assert words == [sys.executable, "-m", "pip", "install", "requests[socks]"]
