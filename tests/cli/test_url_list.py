import pytest

from mirror.errors import MirrorError
from mirror.library import url_list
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


A, B = "https://a.org/p", "https://b.org/x,y;z"
BOOKMARKS = f"""<!DOCTYPE NETSCAPE-Bookmark-file-1>
<DL><p><DT><H3>Bar</H3><DL><p>
<DT><A HREF="{A}" ICON_URI="https://c.org/i.png">https://d.org/</A>
<DT><A HREF="javascript:go()">Tool</A><DT><A HREF="place:sort=8">Recent</A>
</DL><p><DT><A HREF="{B.replace(",", "&#44;")}">B</A></DL>"""


@pytest.mark.parametrize(
    "text",
    [
        f'URL,Title,Visits\n{A},First,12\n"{B}",Node.js,3\n',
        f'sep=;\r\nMy sites;;\r\n;;\r\nTitel;Adresse;Note\r\nCaf\ufffd;{A};1,5\r\nN/A;"{B}";2,5',
        f'"A, b",{A}\n"two\nlines", "{B}"\n',
        f"{A}\tFirst\n{B}\tIssue #2\n",
        f'#,URL,File\n1,{A},a.pdf\n2,"{B}",b.pdf\nTotal,,2\n',
        f'title,url\n{A},{A}\nB,"{B}"\n',
        f"| Name | Link |\n|---|---|\n| a | {A} |\n| b | {B} |\n",
        f'{A},First page\n"{B}",Second\n',
        BOOKMARKS,
    ],
)
def test_tables_and_bookmarks(text):
    assert url_list.parse(text, "list") == ([A, B], [])


@pytest.mark.parametrize(
    "path", ["0,15,{}.html", "@51.5,0.{}", "?ids=1,{}", "a;id={}", "Paris,_{}"]
)
def test_a_separator_in_every_url_makes_no_table(path):
    listed = [f"https://a.org/{path.format(number)}" for number in range(3)]
    assert url_list.parse("\n".join(listed), "list") == (listed, [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"Old,N,New\n{A},1,{A}2\n", r"columns 1 \(Old\) and 3 \(New\) both hold URLs"),
        (f"a.org;{A}\nb.org;{A}2\n", "columns 1 and 2"),
        (f"{A},12\n{A}2,3\n", "Add a row of titles"),
        ('{"roots": {}}', "exported as HTML"),
    ],
)
def test_a_file_with_two_readings_or_none_is_refused(text, cause):
    with pytest.raises(MirrorError, match=cause):
        url_list.parse(text, "list")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (f"htps://b.org/,x\n{A},x", "not a web address"),
        (f"{B},x\n{A},x\n{A},y", "too many cells"),
        (f'{A},"open\n{A}2,x', "quote left open"),
    ],
)
def test_a_bad_row_is_named(rows, cause):
    found = url_list.parse(f"URL,Title\n{rows}", "list")
    assert found.urls == [A]
    assert ["line 2: " in each and cause in each for each in found.problems] == [True]


def test_a_list_may_be_on_the_web(serve):
    site = serve({"/list": redirect("/l.txt"), "/l.txt": "a.org\n"})
    assert url_list.read(site.url + "list").urls == ["a.org"]
    with pytest.raises(MirrorError, match="404"):
        url_list.read(site.url + "none")


def test_what_is_not_a_list_is_refused(tmp_path):
    (tmp_path / "sheet").write_bytes(b"PK\3\4\0\0")
    for name, cause in (("sheet", "not plain text"), ("none", "No such file"), ("", "Cannot read")):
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
