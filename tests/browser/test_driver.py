import json
import os
import shutil
import subprocess

import pytest

from mirror.browser import chromium
from tests.sites.copies import tree

PRINT_SIZES = "process.stdin.on('data', piece => console.log(piece.length))"


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize("ending", ["", "\n"])
def test_the_driver_gets_a_long_message_in_few_pieces_however_it_ends(ending, tmp_path):
    message = (json.dumps({"body": "A" * 3_000_000}) + ending).encode()
    argv = ["node", "--require", chromium.PRELOAD, "--eval", PRINT_SIZES]
    sizes = list(map(int, subprocess.check_output(argv, input=message, timeout=60).split()))
    assert sum(sizes) == len(message)
    assert len(sizes) < 10  # A pipe gives 46.


@pytest.mark.parametrize("own", [None, "--no-warnings"])
def test_a_large_file_reaches_a_page_whole(own, serve, crawl, monkeypatch, tmp_path):
    (folder := tmp_path / "Zoë's files").mkdir()
    monkeypatch.setattr(chromium, "PRELOAD", shutil.copy(chromium.PRELOAD, folder))
    monkeypatch.delenv("NODE_OPTIONS", raising=False)
    if own:
        monkeypatch.setenv("NODE_OPTIONS", own)
    code = "fetch('/large.txt').then(r => r.text()).then(t => fetch(`/${t.length}`))"
    home = f"<p>Text</p><script>{code}</script>"
    site = serve({"/": home, "/large.txt": "a}" * 1_500_000, "/3000000": "found"})
    assert "3000000/index.html" in tree(crawl(site, explore=True).folder)
    assert os.environ.get("NODE_OPTIONS") == own
