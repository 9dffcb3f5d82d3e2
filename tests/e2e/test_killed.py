"""However a crawl is killed, running it again gives the tree of a crawl that never was.

MIRROR_KILL_ROUNDS=200 runs more seeds.
"""

import itertools
import os
import random
import shutil
import time

import pytest

from tests.sites.copies import tree
from tests.sites.faults import colliding, hang_up, head, noise, ranged, raw
from tests.sites.killer import Killer
from tests.sites.server import Reply, page, png

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

BIG = noise(600_000)


@pytest.fixture
def killer():
    killer = Killer()
    yield killer
    killer.close()


def larger_site(version, cdn):
    chapters = {
        f"/c{n}.html": page(f"/c{n + 1}.html", f"/c{n * 2}.html", text=f"{n * version % 3}")
        + f'<img src="{cdn.url}{n % 4}.png">'
        for n in range(1, 20)
    }
    big = ranged(BIG[version:], cut=250_000)
    return colliding(version) | chapters | {"/D/f": page("/c1.html", "/big.bin"), "/big.bin": big}


def fail_at_random(site, routes, chance):
    faults = (
        hang_up,
        Reply("Oops", 500),
        Reply("Busy", 503),
        Reply("Slow down", 429, {"Retry-After": "0"}),
        raw(head(Content_Type="text/html", Content_Length=500) + b"<p>Cut short"),
    )

    def answer(request):
        time.sleep(chance.random() / 100)
        reply = routes.get(request.path, Reply("Not found", 404))
        reply = chance.choice(faults) if chance.random() < 0.1 else reply
        return reply(request) if callable(reply) else reply

    site.routes, site.fallback = {}, answer


@pytest.mark.parametrize("seed", range(int(os.environ.get("MIRROR_KILL_ROUNDS", "2"))))
@pytest.mark.slow
def test_kills_at_random_moments_against_a_failing_server(
    serve, killer, tmp_path, seed, record_property
):
    chance = random.Random(seed)
    site, cdn = serve(), serve()
    images = {f"/{n}.png": png(n + 1) for n in range(4)}
    clean, killed = tmp_path / "clean", tmp_path / "killed"
    options = {"host_directory": False, "prune": True, "tries": 30, "wait_retry": 0.01}
    for version in (1, 2):
        site.routes = routes = larger_site(version, cdn)
        cdn.routes = images
        site.fallback = cdn.fallback = Reply("Not found", 404)
        started = time.monotonic()
        assert killer.crawl(site.url, directory=clean, **options) == 0
        span = time.monotonic() - started
        fail_at_random(site, routes, random.Random(seed))
        fail_at_random(cdn, images, random.Random(seed))
        for kills in itertools.count():
            seconds = span * chance.uniform(0.05, 1 + kills / 2 if kills else 0.7)
            code = killer.crawl(site.url, seconds, directory=killed, **options)
            if code is not None:
                break
        record_property("kills", kills)
        assert code == 0
        assert tree(killed) == tree(clean)
        assert tree(killed)["big.bin"] == BIG[version:]


@pytest.mark.parametrize("version", [1, 2], ids=["first run", "update"])
@pytest.mark.slow
def test_a_kill_at_each_write_step(serve, killer, tmp_path, version):
    site = serve(colliding(1))
    before, clean, killed = (tmp_path / name for name in ("before", "clean", "killed"))
    options = {"host_directory": False, "prune": True, "jobs": 1}
    before.mkdir()
    if version == 2:
        killer.crawl(site.url, directory=before, **options)
        site.routes = colliding(2)
    shutil.copytree(before, clean)
    assert killer.crawl(site.url, directory=clean, **options) == 0
    for step in itertools.count(1):
        shutil.copytree(before, killed)
        if killer.crawl(site.url, step=step, directory=killed, **options) == 0:
            break
        assert killer.crawl(site.url, directory=killed, **options) == 0
        assert tree(killed) == tree(clean), f"killed before step {step}"
        shutil.rmtree(killed)
    assert step > 10
