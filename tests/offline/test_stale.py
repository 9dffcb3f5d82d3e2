import random
from types import SimpleNamespace

import pytest

from mirror import Crawler
from mirror.model import Place, Use
from mirror.offline.builder import Builder
from mirror.offline.stale import Checks
from mirror.store.store import Store
from mirror.urls.naming import Layout
from tests.sites.server import Reply, page, png, redirect

HOME, TARGET, OTHER = (f"http://a.example/{name}" for name in ("", "b.html", "c.png"))
LINKS = {TARGET: Use.LINK}
WRITTEN = SimpleNamespace(url=HOME, conversion="first", uses=Use.LINK)


class Copy:
    """A home page, written while its one target was awaited."""

    def __init__(self):
        self.paths, self.awaited = {}, {TARGET, OTHER}
        self.layout = Layout("a.example")
        self.captures = SimpleNamespace(links={HOME: LINKS}.get)
        self.checks = Checks(self, self.awaited.__contains__)
        self.checks.rely(HOME, self.checks.places(LINKS))
        self.checks.passed(WRITTEN, self.checks.version)

    def place(self, url):
        return Place(url, self.paths.get(url, ""))

    def arrive(self, url, path):
        self.awaited.remove(url)
        self.paths[url] = path
        self.checks.settled(url)

    @property
    def is_current(self):
        return self.checks.has_passed(HOME, "first", Use.LINK)


@pytest.mark.parametrize(("path", "is_current"), [("b.html", True), ("b.pdf", False), ("", False)])
def test_a_page_is_stale_only_if_its_target_gets_another_name_than_expected(path, is_current):
    copy = Copy()
    copy.arrive(TARGET, path)
    assert copy.is_current == is_current
    assert (copy.checks.next_due() == HOME) != is_current


def test_a_page_is_not_stale_for_what_it_does_not_link_to():
    copy = Copy()
    copy.checks.places({OTHER: Use.ASSET})
    copy.arrive(OTHER, "")
    assert copy.is_current


def test_a_page_is_stale_if_its_target_never_comes():
    copy = Copy()
    copy.checks.close()
    assert not copy.is_current


def due(checks):
    return [checks.next_due() for _ in iter(lambda: checks.is_due, False)]


@pytest.mark.parametrize("watches", [False, True])
def test_a_page_is_due_once_however_many_of_its_targets_fail(watches):
    copy = Copy()
    places = copy.checks.places(LINKS | {OTHER: Use.ASSET})
    copy.checks.rely(HOME, places)
    if watches:
        assert copy.checks.watch(HOME, places)
    copy.arrive(TARGET, "")
    early = due(copy.checks) if watches else []
    copy.arrive(OTHER, "")
    assert HOME not in early and due(copy.checks).count(HOME) == 1


def edition(chance):
    """Pages whose targets fail, move, share a file, or have a type that their names belie."""
    names = [f"/{stem}{end}" for stem in "abcdA" for end in ("", "/", ".html", ".png", "?x=1")]

    def one():
        mask = f"<style>p{{mask:url({chance.choice(names)})}}</style>" * (chance.random() < 0.3)
        return chance.choice(
            [
                *[Reply(page(*chance.sample(names, 4), head=mask), headers=as_page)] * 4,
                Reply(page(), headers=as_page),
                Reply(png(chance.randint(1, 9)), headers={"Content-Type": "image/png"}),
                Reply(status=404),
                redirect(chance.choice(names), chance.choice([301, 302])),
            ]
        )

    as_page = {"Content-Type": "text/html"}
    return {"/": page(*chance.sample(names, 8))} | {name: one() for name in names}


@pytest.mark.parametrize("seed", range(12))
def test_no_file_is_left_stale_by_a_run_or_its_update(seed, serve, tmp_path):
    chance, site = random.Random(seed), serve({})
    for _ in range(2):
        site.routes.update(edition(chance))
        crawler = Crawler(site.url, directory=tmp_path, explore=False, accept_changes=True)
        if seed % 2:
            crawler.go()
        while crawler.q:
            crawler.getPage(crawler.q.pop())
        (folder,) = tmp_path.iterdir()
        with Store.open(folder) as store:
            assert len(store.paths) > 1
            assert Builder(store, store.options).finish() == 0
