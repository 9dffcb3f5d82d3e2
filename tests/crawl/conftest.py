"""The crawl's parts, joined to a store but to no server."""

import pytest

from mirror.crawl.follower import Follower
from mirror.crawl.seen import Seen
from mirror.crawl.stats import Stats
from mirror.options import Options
from mirror.policy.reach import Reach
from mirror.policy.scope import Scope
from mirror.store.store import Store

HOME = "http://h/"


@pytest.fixture
def store(tmp_path):
    with Store.open(tmp_path / "copy") as store:
        store.remember(origin="http://h", starts=[HOME], latest_starts=[HOME], round=1)
        yield store


@pytest.fixture
def seen():
    return Seen()


@pytest.fixture
def stats():
    return Stats(None)


@pytest.fixture
def scope():
    return Scope(Options(), {HOME: Reach()})


@pytest.fixture
def make_follower(store, seen, stats):
    def make(**given):
        options = Options(**given)
        return Follower(
            options, Scope(options, {HOME: Reach(level=options.level)}), seen, store, stats
        )

    return make
