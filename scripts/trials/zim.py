#!/usr/bin/env python3
"""Judge a ZIM with Kiwix's own tools, and search it in Chromium through kiwix-serve.

    apt-get install zim-tools kiwix-tools
    python scripts/trials/zim.py FILE WORD

WORD is one that some page holds. The tools are outside judges, and no part of the project.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.export.hosts import free_port, running


def browse(origin, book, word):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        page = browser.new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error.message))
        page.goto(f"{origin}/{book}/")
        title = page.title()
        suggested = page.request.get(f"{origin}/suggest", params={"content": book, "term": title})
        assert suggested.json()[0]["kind"] == "path", f"{title!r} is not suggested"
        page.goto(f"{origin}/{book}/_mirror/search.html?q={word}")
        page.locator("#results a").first.click()
        page.wait_for_url(lambda url: "_mirror" not in url)
        page.locator("body", has_text=word).wait_for()
        assert not errors, errors
        print(f"pass: {title!r} is suggested, and {word!r} leads to {page.title()!r}")


def main(file, word):
    checks = ["--integrity", "--metadata", "--favicon", "--main", "--empty", "--url_internal"]
    subprocess.run(["zimcheck", *checks, "--redirect_loop", file], check=True)
    port = free_port()
    with running(["kiwix-serve", "-i", "127.0.0.1", "-p", str(port), file], port) as origin:
        browse(origin, Path(file).stem, word)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
