#!/usr/bin/env python3
"""Export copies of 1,000 and of 10,000 pages in each format, and compare the cost.

    python scripts/trials/scale.py FOLDER [FORMAT]...

The copies are made on loopback, and kept in FOLDER for the next time. It fails if ten times the
pages take over twelve times the CPU, or over 200 MB. It needs Linux.
"""

import os
import random
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from mirror.export.formats import FORMATS
from tests.sites.server import Site, page, png, redirect

SIZES = (1_000, 10_000)
MIRROR = [sys.executable, "-m", "mirror"]
WORDS = ["".join(random.Random(n).choices("etaoinshrdlucmp", k=3 + n % 7)) for n in range(20_000)]


def answer(size, request):
    """Each page has 600 words, some code, a short link, and an old address that redirects."""
    kind, _, rest = request.path[1:].partition("/")
    n = int(rest.strip("/.png") or 0)
    if kind == "old":
        return redirect(f"/page/{n}/", 301)
    if kind == "image":
        return png(8 + n % 50, n % 251)
    chance = random.Random(n)
    paragraphs = "".join(f"<p>{' '.join(chance.choices(WORDS, k=100))}</p>" for _ in range(6))
    links = [f"/page/{m}/#top" for m in range(10 * n + 1, min(10 * n + 11, size))]
    text = f'<h1 id="top">{WORDS[n]}</h1>{paragraphs}<pre>x = {n}</pre>'
    head = f'<title>{WORDS[n]}</title><link rel="shortlink" href="/?p={n}">'
    image = f'<img src="/image/{n // 10}.png">'
    return page(*links, f"/old/{n - n % 10}", text=text + image, head=head)


def make_copy(folder, size):
    site = Site()
    site.fallback = lambda request: answer(size, request)
    subprocess.run([*MIRROR, "-q", "-nH", "-P", folder, site.url], check=True)
    site.close()


def cost(copy, row):
    """CPU seconds, and the peak memory in MB."""
    (copy / ".mirror/search.sqlite").unlink(missing_ok=True)
    target = f"{copy}-{row.name}{row.suffix}"
    child = subprocess.Popen([*MIRROR, "export", "-q", copy, target, "--format", row.name])
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, f"{row.name} failed"
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(folder, *names):
    copies = [Path(folder, str(size)) for size in SIZES]
    for copy, size in zip(copies, SIZES, strict=True):
        if not copy.exists():
            make_copy(copy, size)
    passed = True
    for name in names or FORMATS:
        (small, _), (large, memory) = (cost(copy, FORMATS[name]) for copy in copies)
        ratio = large / small
        print(f"{name:9}{small:6.1f} s {large:6.1f} s {ratio:5.1f} x {memory:5.0f} MB", flush=True)
        passed &= ratio <= 12 and memory < 200
    return not passed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
