"""A small site changes at random, and the copy and its history are compared with dictionaries.

MIRROR_MODEL_RUNS sets the number of random histories, for a longer trial.
"""

import os
import shutil
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from mirror import Copy, Crawler, Fetched
from mirror.results.verification import Problem
from mirror.store.snapshot import Snapshot
from mirror.verify.check import verify
from tests.sites.copies import tree
from tests.sites.server import Reply, Site, page, redirect

PAGES = ["/oak", "/elm", "/ash"]
FILES = ["/a.txt", "/A.txt", "/b.bin"]
PATHS = st.sampled_from(PAGES + FILES)
DAMAGE = (Problem.MISSING, Problem.ALTERED, Problem.CUT_SHORT, Problem.ORIGINAL, Problem.LINK)


def body(path, edition):
    words = " ".join(f"{path[1:]}{letter * 3}" for letter in "abcdefgh")
    if path in PAGES:
        return page("/", "/a.txt", text=f"{words} {'more ' * edition}").encode()
    return (words.encode() + b"\0") * edition  # Edition 0 is an empty file.


def responses(copy):
    """A run as a dictionary: the body of each saved path, and the target of each redirect."""
    found = {("body", each.url): copy.body(each) for each in copy.captures}
    return found | {("redirect", url): each.target for url, each in copy.redirects.items()}


class History(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.site = Site()
        self.folder = Path(tempfile.mkdtemp())
        self.published = {path: body(path, 1) for path in PAGES + FILES}
        self.unlinked = set()
        self.kept = 10
        self.runs = {}  # By number, the responses and the files of each finished run.
        self.now = {}

    def teardown(self):
        self.site.close()
        shutil.rmtree(self.folder)

    def url(self, path):
        return self.site.origin + path

    def crawl(self, stop_after=0, **options):
        def listen(event):
            if isinstance(event, Fetched) and event.number == stop_after:
                crawler.stop()

        links = sorted(self.published.keys() - self.unlinked)
        self.site.routes = {"/": page(*links, "/big.bin", text="Home"), "/big.bin": b"\0" * 5000}
        self.site.routes |= self.published
        place = {"directory": self.folder, "host_directory": False}
        fixed = {"history": self.kept, "tries": 1, "robots": False, "accept_changes": True}
        crawler = Crawler(self.site.url, on_event=listen, **place, **fixed, **options)
        summary = crawler.go()
        self.note_run()
        return summary

    def note_run(self):
        with Snapshot.read(self.folder) as copy:
            self.now = responses(copy)
            last = copy.history.last()
            if last and last.number == copy.history.sealed:
                self.runs.setdefault(last.number, (self.now, tree(self.folder)))

    @initialize(is_limited=st.booleans())
    def first_copy(self, is_limited):
        self.limit = {"max_file_size": 4000} if is_limited else {}
        self.crawl(**self.limit)

    @rule(path=PATHS, edition=st.integers(0, 3))
    def edit(self, path, edition):
        self.published[path] = body(path, edition)

    @rule(path=st.sampled_from(PAGES), to=st.sampled_from(["/", "/b.bin"]))
    def move(self, path, to):
        self.published[path] = redirect(to, 301)

    @rule(path=PATHS, status=st.sampled_from([404, 500]))
    def remove_or_break(self, path, status):
        self.published[path] = Reply("No", status)

    @rule(path=PATHS)
    def unlink_or_link(self, path):
        self.unlinked ^= {path}

    @rule(kept=st.sampled_from([1, 2, 10]))
    def trim_from_now_on(self, kept):
        self.kept = kept

    @rule(stop_after=st.integers(1, 4))
    def stopped_update(self, stop_after):
        self.crawl(stop_after, jobs=1, **self.limit)

    @rule(prune=st.booleans())
    def update(self, prune):
        self.crawl(**self.limit)  # This may only finish a stopped one.
        before = self.now
        self.crawl(prune=prune, **self.limit)
        for path in self.published.keys() - self.unlinked:
            answer, key = self.published[path], ("body", self.url(path))
            if isinstance(answer, bytes):
                assert self.now[key] == answer
            elif answer.status == 301:
                assert self.now["redirect", self.url(path)] == self.url(answer.headers["Location"])
            elif answer.status == 500 or not prune:
                assert self.now.get(key) == before.get(key)

    @rule(choice=st.integers(0, 11))
    def restore(self, choice):
        with Snapshot.read(self.folder) as copy:
            kept = [run.number for run in copy.history.runs() if run.kept]
        known = [each for each in kept if each in self.runs]
        number = known[choice % len(known)]
        before = self.now, tree(self.folder)
        restored = Copy(self.folder).restore(number)
        self.note_run()
        assert not (restored.failures or restored.notices)
        assert (self.now, tree(self.folder)) == self.runs[number]
        if restored.run:  # What was there is a run too, even if it had been stopped.
            self.runs.setdefault(restored.run.number - 1, before)

    @invariant()
    def every_kept_run_is_as_it_was(self):
        with Snapshot.read(self.folder) as copy:
            for run in copy.history.runs():
                if run.kept and run.number in self.runs:
                    with copy.at(run.number) as then:
                        assert responses(then) == self.runs[run.number][0]
            assert not [each for each in verify(copy).findings if each.kind in DAMAGE]

    @invariant()
    def each_urls_last_other_version_is_kept(self):
        with Snapshot.read(self.folder) as copy:
            for path in PAGES + FILES:
                key = "body", self.url(path)
                earlier = [self.runs[number][0].get(key) for number in sorted(self.runs)]
                others = [each for each in earlier if each not in (None, self.now.get(key))]
                files = [span.version.file for span in copy.history.spans(self.url(path))]
                assert set(others[-1:]) <= {copy.body(each) for each in files if each}


TestHistory = History.TestCase
TestHistory.settings = settings(
    max_examples=int(os.environ.get("MIRROR_MODEL_RUNS", "15")),
    stateful_step_count=25,
    suppress_health_check=list(HealthCheck),
)
