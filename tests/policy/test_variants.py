from collections import deque

import pytest

from mirror import limits
from mirror.model import Job, Use
from mirror.policy.variants import Variants

BASE = "http://h/list"
SAME = ["The same twenty goods, in another order. " * 10]


def taken(urls, text_of, use=Use.LINK, saved=()):
    """Offer links to variants of a known page, and fetch each one that is let through."""
    variants = Variants(saved, BASE.__eq__, text_of)
    jobs = (Job(url, use=use) for url in urls)
    waiting, done = deque(job for job in jobs if not variants.objection(job)), []
    while waiting:
        done.append(url := waiting.popleft().url)
        waiting += variants.judge(url, [])
    return done


def with_parameter(name):
    return [f"{BASE}?{name}={n}x" for n in range(40)]


@pytest.mark.parametrize(
    ("name", "text_of", "use", "count"),
    [
        ("sort", lambda url: SAME, Use.LINK, limits.VARIANTS),
        ("sort", lambda url: [*SAME, f"Made in {len(url)}.{hash(url) % 10**6:06} s"], Use.LINK, 6),
        ("topic", lambda url: [*SAME, f"All about {url}"], Use.LINK, 40),
        ("view", lambda url: ["Loading"], Use.LINK, 40),
        ("page", lambda url: SAME, Use.LINK, 40),
        ("product_id", lambda url: SAME, Use.LINK, 40),
        ("sort", lambda url: SAME, Use.ASSET, 40),
    ],
)
def test_how_many_variants_are_taken(name, text_of, use, count):
    assert len(taken(with_parameter(name), text_of, use)) == count


def test_an_update_takes_the_same_variants_and_no_more():
    first = taken(with_parameter("sort"), lambda url: SAME)
    again = taken(with_parameter("sort")[::-1], lambda url: SAME, saved=first)
    assert sorted(again) == sorted(first)


def test_a_variant_that_fails_gives_its_place_to_the_next():
    variants = Variants((), BASE.__eq__, lambda url: SAME)
    urls = with_parameter("sort")
    objections = [variants.objection(Job(url)) for url in urls]
    assert objections[limits.VARIANTS - 1 :][:2] == ["", "?sort=*"]
    assert [job.url for job in variants.refund(urls[0])] == [urls[limits.VARIANTS]]
