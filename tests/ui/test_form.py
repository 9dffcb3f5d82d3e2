import shlex

import pytest

from mirror import Copy
from mirror.cli.crawl import build_parser
from mirror.cli.parser import given_options
from mirror.options import SPECS, Options
from mirror.ui import form, messages
from tests.sites.server import page


@pytest.fixture(autouse=True)
def on_the_shelf(monkeypatch, shelf):
    monkeypatch.chdir(shelf)


def test_the_command_shown_gives_the_same_options(shelf):
    texts = {"address": "a.test", "scope": "page", "robots": "on", "accept": "pdf, a b"}
    texts |= {"remove": "#a, .b\r\n\r\n.c", "wait": "2m", "quota": "1k", "scripts": "drop"}
    order = form.new(shelf, texts)
    *flags, start = shlex.split(order.command)[1:]
    typed = Options.build(given_options(build_parser().parse(flags)) | {"explore": "auto"})
    assert start == "a.test"
    assert typed == Options.build({**order.site.options, "directory": ".", "host_directory": True})
    assert (typed.page, typed.robots, typed.wait, typed.quota) == (True, False, 120, 1024)
    assert (typed.accept, typed.remove) == (("pdf", "a b"), ("#a, .b", ".c"))


def test_the_command_holds_no_secret(shelf):
    texts = {"address": "u:one@a.test", "password": "two", "headers": "X-Key: three"}
    command = form.new(shelf, texts).command
    assert command == "mirror --ask-password --header 'X-Key: …' https://a.test/"


@pytest.mark.parametrize(
    ("typed", "start"),
    [("a.test/docs", "a.test/docs/"), ("a.test/docs/x", "a.test/docs/x"), ("a.test", "a.test")],
)
def test_this_folder(shelf, typed, start):
    assert form.new(shelf, {"address": typed, "scope": "folder"}).site.starts == (start,)


def test_an_update_changes_only_what_was_changed(serve, crawl, shelf):
    site = serve({"/": page()})
    root = crawl(
        site, no_parent=True, reject=["zip"], level=2, limit_rate="1.5m", wait=0.001
    ).folder
    assert form.new(shelf, {"address": site.url}).command == f"mirror --parent {site.url}"
    shown = form.as_texts(Copy(root).settings())
    assert form.update(root, shown).command == f"mirror update {root.name}"
    Copy(root).update(jobs=3)  # Since the form was shown.
    order = form.update(root, shown | {"reject": ""})
    assert order.command == f"mirror update {root.name} --reject ''"


def test_a_browser_is_used_as_the_command_uses_it(serve, crawl, shelf):
    assert form.new(shelf, {"address": "a.test"}).site.options["explore"] == "auto"
    order = form.new(shelf, {"address": "a.test", "explore": "on"})
    assert (order.command, order.site.options["explore"]) == ("mirror --no-explore a.test", False)
    root = crawl(serve({"/": page()}), explore="auto").folder
    shown = form.as_texts(Copy(root).settings())
    assert "explore" not in form.update(root, shown).site.options
    assert form.update(root, shown | {"explore": "on"}).site.options["explore"] is False


def test_every_option_has_a_field_or_is_decided():
    fields = {field.name for group in form.groups({}, is_update=False).values() for field in group}
    assert SPECS.keys() - fields == {"directory", "host_directory", "verbose", "no_parent", "page"}


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            "Try -j 2, or --no-robots.",
            "Try “Downloads at once”, or “Ignore the site's rules for robots”.",
        ),
        (
            "To mend the copy, run mirror verify --repair '/a b/c'",
            "To mend the copy, press “Check”, then “Repair”",
        ),
        ("Run again with --explore.", "Run again with “Try every page in a browser”."),
        ("Use --external-assets.", "Use “Ask no other website for anything” switched off."),
        ("https://a.test/x--y?-l=1 is down", "https://a.test/x--y?-l=1 is down"),
    ],
)
def test_a_message_names_controls_and_not_flags(message, shown):
    assert messages.reworded(message) == shown
