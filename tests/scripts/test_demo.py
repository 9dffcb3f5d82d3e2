import subprocess
import sys
from pathlib import Path

from tests.sites.copies import tree

EXAMPLE = Path(__file__).parents[2] / "scripts" / "example"


def test_the_demo_leaves_a_copy_that_browses_offline(tab, tmp_path):
    argv = [sys.executable, EXAMPLE / "demo.py"]
    output = subprocess.check_output(argv, cwd=tmp_path, text=True, timeout=60)
    home = Path(output.rpartition("Open: ")[2].strip())
    assert tree(home.parent).keys() == tree(EXAMPLE / "site").keys()
    tab.goto(home.as_uri())
    tab.click("text=Common limpet")
    tab.wait_for_function("document.querySelector('.story img')?.naturalWidth > 0")
    tab.click("text=when to go")
    tab.wait_for_url("**/tides/index.html#when")
    assert not tab.online
