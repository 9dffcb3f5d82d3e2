import contextlib
import json
import re

import psutil
import pytest

from mirror import limits
from mirror.store.snapshot import Snapshot
from tests.sites.copies import tree
from tests.sites.server import Reply, page, png

# No scanner can read a name that is put together like this.
AT = "const at = (...parts) => '/' + parts.join('/')\n"


def scripted(code, body=""):
    return f"<!doctype html><body><p>Text</p>{body}<script>{AT}{code}</script>"


def test_the_command_explores_by_itself_and_an_update_repeats_nothing(serve, command, tmp_path):
    code = """more.onclick = async () => more.after(await (await fetch(at('part', 'two'))).text())
    q.oninput = () => fetch(at('index', ['words', 'json'].join(`_${q.value.length % 2}.`)))
    document.body.append('Five words that scripts wrote')"""
    shards = {f"/index/words_{n}.json": f"[{n}]" for n in range(5)}
    home = scripted(code, "<button id=more>More</button><input id=q type=search>")
    site = serve({"/": home, "/part/two": "Second part", **shards})
    first = command(site.url, browser=True)
    assert "offline. Those worked." in first.stdout
    folder = tmp_path / site.folder_name
    assert {"part/two/index.html", *(name[1:] for name in shards)} <= set(tree(folder))
    assert "Those worked." in (folder / "_mirror/report.html").read_text()
    with Snapshot.read(folder) as copy:
        assert "</script>Five words" in copy.rendered(copy.capture_at(site.url)).decode()

    # With no browser to be had, an update that needed one would say so.
    again = json.loads(command(site.url, "--json").stdout.splitlines()[-1])
    assert (again["browsing"], again["gone"], again["notices"]) == ([], 0, [])
    site.routes["/part/two"] = "Another part"
    assert "What scripts load may be missing" in command(site.url).stdout


def test_a_browser_is_wanted_only_for_a_new_copy_of_a_site_with_scripts(serve, crawl, command):
    def wants_one(site, *flags):
        run = command(site.url, *flags)
        assert run.returncode == 0
        return [line for line in run.stdout.splitlines() if "Chromium" in line]

    assert len(wants_one(serve({"/": scripted("1")}))) == 1
    assert not wants_one(serve({"/": page()}))
    assert not wants_one(serve({"/": scripted("1")}), "-m")
    assert not wants_one(serve({"/": scripted("1")}), "--no-render")
    crawl(old := serve({"/": scripted("1")}))
    assert not wants_one(old, "-P", "out")


def test_exploring_changes_nothing_on_the_site(serve, crawl):
    buttons = {
        "Delete": "fetch(at('x', 1))",
        "Buy now": "fetch(at('x', 2))",
        "Abmelden": "location = at('x', 3)",
        "<i class=icon-trash></i>": "fetch(at('x', 4))",
        "▲": "new Image().src = at('story', 7, 'upvote')",
        "Bye": "location = at('account', 'sign-out')",
        "Mine": "fetch(at('cart', 'addItem?id=3'))",
        "Go": "fetch(at('x', 5), {method: 'POST'}); navigator.sendBeacon(at('x', 6))",
        "Next": "confirm('Sure?') && fetch(at('x', 7))",
        "Show": "fetch(at('harmless'))",
    }
    read = ".then(answer => answer.text())"
    buttons = {
        name: re.sub(r"fetch\(at\(.*?\)\)", rf"\g<0>{read}", code) for name, code in buttons.items()
    }
    body = "".join(f'<button onclick="{code}">{name}</button>' for name, code in buttons.items())
    site = serve({"/": scripted("", body + "<form method=post><button>OK</button></form>")})
    assert crawl(site, explore=True).exit_code == 0
    assert (site.asked, {entry.method for entry in site.log}) == (["/", "/harmless"], {"GET"})


def test_a_signed_in_crawl_presses_no_button_unasked(serve, crawl):
    site = serve({"/": scripted("fetch(at('a'))", "<button onclick=fetch(at('b'))>Show</button>")})
    site.routes["/a"] = Reply("No", 403)
    summary = crawl(site, explore="auto", headers=["Cookie: session=1"])
    assert (set(site.asked), summary.exit_code) == ({"/", "/a"}, 0)
    assert "no button was pressed" in summary.browsing[0]


@pytest.mark.slow
def test_a_page_that_freezes_or_nags_costs_only_itself(serve, crawl, monkeypatch):
    monkeypatch.setattr(limits, "FROZEN_PAGE", 5.0)
    monkeypatch.setattr("mirror.browser.trial.run", lambda copy, *_, **__: (copy.facts.trial, {}))
    routes = {
        "/frozen": scripted("", "<button onclick='for(;;);'>Spin</button>"),
        "/nags": scripted("alert(1); prompt(2); fetch(at('after', 'dialogs'))"),
    }
    site = serve({"/": page(*routes), **routes})
    summary = crawl(site, explore=True)
    assert "/after/dialogs" in site.asked
    assert summary.notices == (f'{site.url}frozen froze on clicking "Spin", so it may lack parts.',)


@pytest.mark.slow
def test_what_only_the_copy_asks_for_is_named_and_never_sent(serve, crawl):
    code = """if (window.__mirror) fetch(at('only', 'offline'))
    const image = new Image(), pen = document.createElement('canvas').getContext('2d')
    image.onload = () => { pen.drawImage(image, 0, 0); pen.getImageData(0, 0, 1, 1) }
    image.src = at('pictures', ['a', 'png'].join('.'))"""
    site = serve({"/": scripted(code), "/only/offline": "Here", "/pictures/a.png": png()})
    summary = crawl(site, explore=True)
    assert site.asked == ["/", "/pictures/a.png"]
    assert [line.split()[0] for line in summary.browsing[1:-1]] == [f"{site.url}only/offline:"]


def test_a_page_whose_tab_is_killed_costs_only_its_own_exploring(serve, crawl):
    def kill_renderers(request):
        for child in set(psutil.Process().children(recursive=True)) - others:
            with contextlib.suppress(psutil.Error):
                if "--type=renderer" in " ".join(child.cmdline()):
                    child.kill()
        return "Too late"

    others = set(psutil.Process().children(recursive=True))
    home = scripted("fetch(at('x', 'fatal'))", "<a href=/b>Next</a>")
    site = serve({"/": home, "/x/fatal": kill_renderers, "/x/b": "B"})
    site.routes["/b"] = scripted("setTimeout(() => fetch(at('x', 'b')))")
    summary = crawl(site, explore=True)
    assert any(notice.startswith(f"{site.url} crashed") for notice in summary.notices)
    assert "/x/b" in site.asked and summary.exit_code == 0
