import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirror.cli import wget
from mirror.cli.crawl import build_parser
from mirror.cli.parser import given_options
from mirror.errors import MirrorError, UsageError

PARSER = build_parser()
FIVE = {"level": 5, "page": False}
ALL = {"level": 0, "page": False}


def translate(line):
    return wget.translate(line.split(), PARSER.flags())


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("-r", FIVE),
        ("-l2 -r", FIVE | {"level": 2}),
        ("-rl inf", ALL),
        ("-mkpEKcNx", ALL),
        ("-m -l 3", ALL | {"level": 3}),
        ("-l 3 -m", ALL),
        ("-E -H -k -K -p", {"page": True, "span_hosts": True}),
        ("-rnpH", FIVE | {"no_parent": True, "host_directory": False}),
        ("-n d", {"flat": True}),
        ("-nc", {"no_clobber": True}),
        ("-nc -k -m", ALL),
        ("-X a -Xb,c --exclude-directories=d", {"exclude_directories": list("abcd")}),
        ("-A a --accept= -A b", {"accept": ["b"]}),
        ("-R -old --password -x", {"reject": ["-old"], "password": "-x"}),
        ("-erobots=off", {"robots": False}),
        ("--execute Robots=ON", {"robots": True}),
        ("-e recursive=on -e no_parent=yes -e reclevel=2", FIVE | {"level": 2, "no_parent": True}),
        ("-e check-certificate=off", {"check_certificate": False}),
        ("-e dir_prefix=d", {"directory": "d"}),
        ("-e use_proxy=no -e timestamping=on", {"proxy": False}),
        ("--no-check-cert", {"check_certificate": False}),
        ("--content-disposition=on", {"content_disposition": True}),
        ("--read-timeout=1m", {"timeout": 60}),
        ("--limit-rate 1.5k -Q1m", {"limit_rate": 1536, "quota": 1 << 20}),
        ("--referer=http://a/", {"headers": ["Referer: http://a/"]}),
        ("--progress dot --regex-type=pcre --spider", {"dry_run": True}),
    ],
)
def test_meanings(line, options):
    found = given_options(PARSER.parse(translate(line).flags))
    assert found.pop("linked_files", True) == ("page" not in options or "--page" in line.split())
    assert found == options


def test_urls_may_stand_anywhere():
    assert translate("a -l 1 b -- -c").urls == ["a", "b", "-c"]


def test_a_proxy_may_be_set_by_command():
    assert translate("-e https_proxy=h:1").environment == {"https_proxy": "h:1"}


def test_no_clobber_is_dropped_for_k_and_refused_with_timestamps():
    assert "-nc" in translate("-nc -k").warnings[0]
    for line in ("-nc -N", "-m --no-clobber"):
        with pytest.raises(MirrorError) as caught:
            translate(line)
        assert caught.value.exit_code == 1


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("-qO-", "-O is not supported"),
        ("--post-data=pw=hunter2", "--post-data is not supported: to sign in, use --login"),
        ("--pasword=hunter2", "unknown option --pasword"),
        ("-nz", "-nz"),
        ("-e post_data=hunter2", "post_data"),
        ("-e robots", "NAME=VALUE"),
        ("-e robots=maybe", "on or off"),
        ("-rl", "-l needs a value"),
    ],
)
def test_refusals_name_the_flag_and_not_its_value(line, named):
    with pytest.raises(UsageError) as caught:
        translate(line)
    assert named in str(caught.value)
    assert "hunter2" not in str(caught.value)


def test_no_flag_is_both_ours_and_ignored_or_refused():
    theirs = {flag.rstrip("=") for flag in wget.SILENT} | wget.REFUSED.keys()
    assert not theirs & PARSER.flags().keys()


@given(st.lists(st.text("-=nrpleHA1o ", max_size=6), max_size=5))
def test_any_words_are_understood_or_refused(words):
    try:
        flags = wget.translate(words, PARSER.flags()).flags
    except MirrorError as error:
        assert "\n" not in str(error)
    else:
        assert all(flag.partition("=")[0] in PARSER.flags() for flag in flags)
