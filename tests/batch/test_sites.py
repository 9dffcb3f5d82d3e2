import itertools
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mirror.batch.sites import plan
from mirror.errors import UsageError

TWO = ["https://a.example/", "https://b.example/"]
PARTS = ("", "www."), ("a.example", "b.example"), ("", ":8080"), ("", "/x")
LINES = list(map("".join, itertools.product(*PARTS)))


def test_lines_that_share_a_domain_are_one_site():
    lines = ["a.example/x", "b.example", "http://WWW.A.example/y", "a.example:8080"]
    assert {site.name: site.starts for site in plan(lines, {})} == {
        "a.example": ("a.example/x", "http://WWW.A.example/y"),
        "b.example": ("b.example",),
        "a.example:8080": ("a.example:8080",),
    }


@settings(max_examples=30)
@given(
    st.lists(st.sampled_from(LINES)),
    st.booleans(),
)
def test_every_line_is_in_one_site_and_no_folder_is_shared(lines, flat):
    sites = plan(lines, {"flat": flat})
    assert sorted(start for site in sites for start in site.starts) == sorted(lines)
    assert len({site.options["directory"] for site in sites}) == len(sites)


def test_reordering_the_list_keeps_the_copy(tmp_path):
    (tmp_path / "www.a.example" / ".mirror").mkdir(parents=True)
    [site] = plan(["a.example/new", "www.a.example"], {"directory": tmp_path})
    assert site.options["directory"] == str(tmp_path / "www.a.example")


def test_paths_do_not_depend_on_a_workers_folder():
    [site, _] = plan(TWO, {"directory": "out", "load_cookies": "jar.txt"})
    assert site.options["directory"] == str(Path.cwd() / "out" / "a.example")
    assert site.options["load_cookies"] == str(Path.cwd() / "jar.txt")


@pytest.mark.parametrize(
    "options",
    [
        {"user": "hunter2"},
        {"password": "hunter2"},
        {"login": "https://a.example/login"},
        {"headers": ["Accept: */*", "X-Api-Key: hunter2"]},
        {"certificate": "me.pem"},
        {"save_cookies": "jar.txt"},
    ],
)
def test_one_sites_secret_is_not_given_to_several(options):
    with pytest.raises(UsageError, match="every site") as refusal:
        plan(TWO, options)
    assert "hunter2" not in str(refusal.value)
    [site] = plan(TWO[:1], options)
    assert "hunter2" not in repr(site)


def test_a_header_that_holds_no_secret_goes_to_all():
    sites = plan(TWO, {"headers": ["accept-language: fr"]})
    assert [site.options["headers"] for site in sites] == [["accept-language: fr"]] * 2
