"""The same command line, given to wget and to mirror, asks a site for the same URLs."""

import os
import shlex
import shutil
import subprocess
from email.utils import formatdate

import pytest

from mirror.cli.main import main
from tests.sites.copies import tree
from tests.sites.server import Reply, page, png, redirect

LISTED = {
    "/pub/linux/iso/README": b"read me",
    "/pub/linux/iso/a b+c.tar.gz": b"\x1f\x8b not really",
    "/pub/linux/iso/old/café.txt": b"coffee",
    "/pub/linux/iso/old/sums.sha256": b"123",
}
MODIFIED = 1_500_000_000
# Each command, with what mirror alone asks for. docs/guides/coming-from-wget.md gives the reasons.
PAGE_NEEDS = {"/static/site.css", "/static/back.png", "/img/logo.png"}
COMMANDS = [
    ("-m -k -E -p -np {}/docs/", set()),
    ("-r -np -nH --cut-dirs=2 -R 'index.html*' {}/pub/linux/iso/", set()),
    (
        "-r -nc -p --html-extension -k --restrict-file-names=windows -D 127.0.0.1 -np {}/docs/",
        set(),
    ),
    ("-r {}/", set()),
    ("-mkpE {}/", set()),
    ("-rpl2 {}/", set()),
    ("-p -k {}/docs/", set()),
    ("-rnp {}/docs/", PAGE_NEEDS),
    ("-m -e robots=off {}/", set()),
    ("-m -A pdf,html -nd {}/", {"/pub/linux/iso/README"}),
    ("-m -R '*.png,zip' {}/", set()),
    ("-m -X /deep -X '/p*/linux/iso' {}/", set()),
    ("--mirror --include-directories=/docs,/static {}/", set()),
    ("-m --reject-regex '[?]sort=|/[[:digit:]]+[.]html' {}/", set()),
    ("-m --accept-regex=docs {}/", set()),
    ("-m --ignore-case -R PDF {}/", set()),
    ("-rp -l1 -H -D localhost,127.0.0.1 {}/", set()),
    ("-m -H --exclude-domains localhost {}/", set()),
    ("--recursive --no-parent --page-req -nv -U Test -t2 -T9 {0}/docs/ {0}/deep/1.html", set()),
]


@pytest.fixture
def sites(serve):
    other = serve({"/": page("/more.html"), "/more.html": page()})
    styled = '<link rel=stylesheet href="/static/site.css">'
    away = f"http://localhost:{other.server_port}/"
    routes = {
        "/robots.txt": "User-agent: *\nDisallow: /private/",
        "/": page("docs/", "deep/1.html", "pub/linux/iso/", "private/a.html", "old.html", away),
        "/old.html": redirect("/new.html", 301),
        "/new.html": page("/"),
        "/private/a.html": page(),
        "/docs/": page(
            *("a.html", "a.html?sort=up", "sub/", "../", "manual.pdf", "all.zip"),
            text="<img src=/img/logo.png>",
            head=styled,
        ),
        "/docs/a.html": page("sub/", text="<img src=figure.png>"),
        "/docs/a.html?sort=up": page(text="sorted"),
        "/docs/sub/": page("../a.html", "paper.pdf"),
        "/static/site.css": "body { background: url(back.png) }",
        **dict.fromkeys(("/docs/manual.pdf", "/docs/sub/paper.pdf"), b"%PDF-1.4"),
        "/docs/all.zip": Reply(b"PK", headers={"Content-Type": "application/zip"}),
        **dict.fromkeys(("/img/logo.png", "/static/back.png", "/docs/figure.png"), png()),
        **{f"/deep/{n}.html": page(f"{n % 8 + 1}.html", text=f"Level {n}") for n in range(1, 9)},
        "/pub/linux/iso/": page("../", "README", "a%20b+c.tar.gz", "old/"),
        "/pub/linux/iso/old/": page("../", "caf%C3%A9.txt", "sums.sha256"),
    }
    headers = {"Content-Type": "application/octet-stream"}
    headers["Last-Modified"] = formatdate(MODIFIED, usegmt=True)
    for path, data in LISTED.items():
        routes[path.replace(" ", "%20").replace("é", "%C3%A9")] = Reply(data, headers=headers)
    return serve(routes), other


def take_log(sites):
    asked = {"other:" * at + path for at, site in enumerate(sites) for path in site.asked}
    for site in sites:
        site.log.clear()
    return asked


@pytest.mark.skipif(not shutil.which("wget"), reason="wget is not installed")
@pytest.mark.parametrize(("line", "more"), COMMANDS, ids=[line for line, _ in COMMANDS])
def test_asks_for_what_wget_asks_for(sites, tmp_path, line, more):
    words = shlex.split(line.format(sites[0].origin))
    wget = ["wget", "--no-config", "--no-hsts", "-q", "-P", tmp_path / "theirs", *words]
    subprocess.run(wget, timeout=60)
    expected = take_log(sites)
    assert len(expected) > 1
    assert main(["-q", "-P", str(tmp_path / "ours"), *words]) == 0
    assert take_log(sites) == expected | more


def test_a_listing_gives_exactly_the_servers_files_and_times(sites, tmp_path):
    words = shlex.split(COMMANDS[1][0].format(sites[0].origin))
    assert main(["-q", "-P", str(tmp_path), *words]) == 0
    files = tree(tmp_path)
    assert files == {path.removeprefix("/pub/linux/"): data for path, data in LISTED.items()}
    assert {os.stat(tmp_path / name).st_mtime for name in files} == {MODIFIED}


def test_no_directories_keeps_only_what_is_accepted(sites, tmp_path):
    assert main(["-qrnd", "-Apdf", "-P", str(tmp_path), sites[0].url]) == 0
    assert sorted(tree(tmp_path)) == ["manual.pdf", "paper.pdf"]


def test_a_recursive_recipe_after_a_single_page_takes_the_site(sites, tmp_path):
    main(["-qp", "-nH", "-P", str(tmp_path), sites[0].url])
    assert list(tree(tmp_path)) == ["index.html"]
    main(["-qmp", "-nH", "-P", str(tmp_path), sites[0].url])
    assert "deep/8.html" in tree(tmp_path)
