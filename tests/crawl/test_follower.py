from mirror.model import Capture, Revisit, StartJob, Use

HOME = "http://h/"


def follow(follower, job, links):
    follower.close(job, is_saved=True)
    capture = Capture(job.url, job.url, {}, 0, "text/html", 9, job.url[::-1], "")
    return follower.follow(job, capture, {HOME + name: use for name, use in links.items()})


def test_each_url_gets_one_job_whichever_alias_names_it(make_follower, seen):
    follower = make_follower()
    [start] = follower.start(HOME, Use.LINK)
    assert isinstance(start, StartJob) and follower.start("https://www.h/", Use.LINK) == []
    [job] = follow(follower, start, {"a": Use.LINK, "": Use.LINK})
    assert (job.url, job.referrer, job.depth) == (f"{HOME}a", HOME, 1)
    assert list(seen) == [HOME] and seen.waiting == 1


def test_a_new_use_of_a_finished_url_needs_no_request(make_follower, seen):
    follower = make_follower()
    [start] = follower.start(HOME, Use.LINK)
    sheet, page = follow(follower, start, {"s.css": Use.LINK, "a": Use.LINK})
    follower.close(sheet, is_saved=True)
    [again] = follow(follower, page, {"s.css": Use.ASSET})
    assert isinstance(again, Revisit) and seen.uses(sheet.url) == Use.LINK | Use.ASSET


def test_a_link_that_was_too_deep_is_taken_when_met_nearer(make_follower, store):
    follower = make_follower(level=1)
    [start] = follower.start(HOME, Use.LINK)
    [page] = follow(follower, start, {"a": Use.LINK})
    assert follow(follower, page, {"b": Use.LINK}) == []
    assert store.skips.get(f"{HOME}b").rule == "level"
    assert [job.depth for job in follow(follower, start, {"b": Use.LINK})] == [1]
    assert store.skips.get(f"{HOME}b") is None


def test_a_page_that_fails_gives_its_place_to_the_next(make_follower):
    follower = make_follower(max_pages=2)
    [start] = follower.start(HOME, Use.LINK)
    [first] = follow(follower, start, {"a": Use.LINK, "b": Use.LINK})
    assert [job.url for job in follower.close(first, is_saved=False)] == [f"{HOME}b"]
