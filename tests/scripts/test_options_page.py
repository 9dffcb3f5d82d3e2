import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[2]


def test_the_page_is_current():
    made = subprocess.check_output([sys.executable, PROJECT / "scripts/options-page"], text=True)
    saved = (PROJECT / "docs/reference/options.md").read_text()
    assert made == saved, "Run: scripts/options-page > docs/reference/options.md"
