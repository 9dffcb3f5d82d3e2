import pytest

from mirror.cli import url_list
from mirror.errors import MirrorError
from tests.sites.server import page, redirect

CLEAN = ["https://a.org/x,y;z", "b.org/é"]


@pytest.mark.parametrize(
    "data",
    [
        "https://a.org/x,y;z\nb.org/é".encode(),
        "https://a.org/x,y;z\r\nb.org/é\r\n".encode("utf-8-sig"),
        "https://a.org/x,y;z\r\nb.org/é\r\n".encode("utf-16"),
        "# mine\r\r  https://a.org/x,y;z  # first\rb.org/é\xa0\rhttps://b.org/é".encode(),
        'URL,\n"https://a.org/x,y;z",\n,\nb.org/é;;'.encode(),
        "- [A](https://a.org/x,y;z)\n2. b.org/é".encode(),
        "https://a.org/x,y;z, b.org/é".encode(),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "list").write_bytes(data)
    assert url_list.read(str(tmp_path / "list")) == (CLEAN, [])


@pytest.mark.parametrize(
    "line",
    [
        *(b"My sites", b"Bookmarks", b"2024", b"1.5", b"ftp://a.org/", b"me@a.org", b"a.org,b.org"),
        *(
            b"https://a.org/ is good",
            b"https://a.org/caf\xe9",
            b"http://",
            b"a.org/" + b"x" * 99999,
        ),
    ],
    ids=lambda line: repr(line[:30]),
)
def test_a_bad_line_is_named_and_the_rest_go_on(tmp_path, line):
    (tmp_path / "list").write_bytes(b"a.org\n\n" + line + b"\nlocalhost:81/a b.pdf")
    found = url_list.read(str(tmp_path / "list"))
    assert found.urls == ["a.org", "localhost:81/a b.pdf"]
    assert ["line 3: " in problem for problem in found.problems] == [True]


def test_a_list_may_be_on_the_web(serve):
    site = serve({"/list": redirect("/l.txt"), "/l.txt": "a.org\n"})
    assert url_list.read(site.url + "list").urls == ["a.org"]
    with pytest.raises(MirrorError, match="404"):
        url_list.read(site.url + "none")


def test_what_is_not_a_list_is_refused(tmp_path):
    (tmp_path / "sheet").write_bytes(b"PK\3\4\0\0")
    for name, cause in (("sheet", "not plain text"), ("none", "No such file"), ("", "directory")):
        with pytest.raises(MirrorError, match=cause):
            url_list.read(str(tmp_path / name))


def test_the_command_takes_each_site_into_its_own_copy(serve, command, tmp_path):
    first, second = serve({"/": page(), "/lone": page()}), serve({"/": page()})
    lines = f"oops\n{second.url}\n127.0.0.1:{first.server_port}/lone\n"
    done = command("-qi-", first.url, input=lines)
    assert done.returncode == 1
    assert done.stderr == "mirror: standard input, line 1: 'oops' is not a URL.\n"
    assert (tmp_path / first.folder_name / "lone/index.html").is_file()
    assert (tmp_path / second.folder_name / "index.html").is_file()
