import ctypes
import json
import re
import sys
from urllib.request import Request

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mirror.auth import cookies
from mirror.errors import UsageError
from mirror.net.cookies import new_jar

LINE = "a.org\tFALSE\t/\tFALSE\t{}\tsid\tx=1 y"
RECORD = {"domain": "a.org", "path": "/", "name": "sid", "value": "x=1 y"}


def jar_of(file, content):
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    jar = new_jar()
    for cookie in cookies.load(str(file)):
        jar.set_cookie(cookie)
    return jar


def sent(jar, url):
    jar.add_cookie_header(request := Request(url))
    return request.get_header("Cookie")


@pytest.mark.parametrize(
    "content",
    [
        *(LINE.format(expiry) for expiry in ("0", "", "-1", "4000000000.25", "4000000000000")),
        f"# Netscape HTTP Cookie File\r\n\r\n#HttpOnly_{LINE.format(0)}\r\n".encode("utf-8-sig"),
        LINE.format(0).encode("utf-16"),
        LINE.format(0).replace("\t", "   ").replace("FALSE", "false"),
        LINE.format(0).replace("a.org", "  A.ORG") + "\t\t",
        json.dumps([RECORD | {"hostOnly": True, "session": True}]),
        json.dumps([RECORD | {"expirationDate": 4000000000.5, "secure": False}]),
        json.dumps({"cookies": [RECORD | {"expires": -1}], "origins": []}),
    ],
)
def test_every_form_gives_the_same_cookie_to_its_host_alone(tmp_path, content):
    jar = jar_of(tmp_path / "c", content)
    assert sent(jar, "http://a.org/x") == "sid=x=1 y"
    assert sent(jar, "http://www.a.org/") is sent(jar, "http://ba.org/") is None


@pytest.mark.parametrize(
    ("line", "gets", "does_not"),
    [
        (".a.org FALSE / FALSE 0 k v", "http://b.a.org/", "http://ba.org/"),
        ("a.org TRUE / FALSE 0 k v", "http://b.a.org/", "http://a.org.evil.test/"),
        ("a.org FALSE /in TRUE 0 k v", "https://a.org/in/x", "http://a.org/in/x"),
        ("a.org FALSE /in FALSE 0 k v", "http://a.org/in", "http://a.org/inner"),
        ("localhost TRUE / FALSE 0 k v", "http://localhost:81/", "http://wiki/"),
        ("127.0.0.1:81 FALSE / FALSE 0 k v", "http://127.0.0.1:81/", "http://127.0.0.1:82/"),
        ("bücher.de FALSE / FALSE 0 k v", "http://xn--bcher-kva.de/", "http://bucher.de/"),
    ],
)
def test_reach(tmp_path, line, gets, does_not):
    jar = jar_of(tmp_path / "c", line)
    assert (sent(jar, gets), sent(jar, does_not)) == ("k=v", None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("# x\na.org,FALSE,/,FALSE,0,sid,hunter2", "line 2 is not a cookie"),
        ("a.org\tFALSE\t/\tFALSE\t1.8E+09\tsid\thunter2", "line 1 is not a cookie"),
        ("sid=hunter2; a=b", "--header"),
        (b"a.org FALSE / FALSE 0 sid hunter2\xe9", "not UTF-8"),
        ('[{"name": "sid", "value": "hunter2"}]', "entry 1"),
        (json.dumps([RECORD | {"value": "hunter2\r\nX: y"}]), "entry 1"),
        ('[{"value": "hunter2"', "not valid JSON"),
        (b"SQLite format 3\0hunter2", "Export"),
    ],
)
def test_a_file_that_cannot_be_read_is_explained_without_its_values(tmp_path, content, cause):
    with pytest.raises(UsageError, match=cause) as caught:
        jar_of(tmp_path / "c", content)
    assert "hunter2" not in str(caught.value)


@given(
    domain=st.sampled_from(["a.org", ".a.org", "localhost", "127.0.0.1", "[::1]"]),
    name=st.text("ab_", min_size=1, max_size=3),
    value=st.text('aé=#"% 1', max_size=8).map(str.strip),
    expires=st.sampled_from([0, 4000000000]),
)
def test_saving_and_loading_keeps_a_cookie(tmp_path_factory, domain, name, value, expires):
    file = tmp_path_factory.getbasetemp() / "cookies.txt"
    record = {"domain": domain, "name": name, "value": value, "expires": expires}
    jar = jar_of(file, json.dumps([record]))
    cookies.save(jar, str(file), with_session=True)
    assert [vars(each) for each in cookies.load(str(file))] == [vars(each) for each in jar]
    assert sent(jar, f"http://{domain.lstrip('.')}/")


def test_saved_cookies_are_for_their_owner_alone(tmp_path):
    file = tmp_path / "c"
    cookies.save(jar_of(file, LINE.format(0)), str(file), with_session=True)
    assert list(tmp_path.iterdir()) == [file]
    if sys.platform != "win32":
        assert file.stat().st_mode & 0o077 == 0
        return
    security, text = ctypes.windll.advapi32, ctypes.c_wchar_p()
    descriptor, size = ctypes.create_string_buffer(4096), ctypes.c_ulong()
    assert security.GetFileSecurityW(str(file), 4, descriptor, 4096, ctypes.byref(size))
    describe = security.ConvertSecurityDescriptorToStringSecurityDescriptorW
    assert describe(descriptor, 1, 4, ctypes.byref(text), None)
    assert not re.search(r";(WD|BU|AU)\)", text.value)  # Everyone, users, signed-in users.


def test_expired_and_foreign_cookies_are_pointed_out(serve, crawl, tmp_path):
    site, file = serve({"/": "hello"}), tmp_path / "c"
    for line, notice in (
        ("127.0.0.1 FALSE / FALSE 9 k v", "expired"),
        (LINE.format(0), "no cookie"),
    ):
        file.write_text(line)
        assert notice in crawl(site, load_cookies=file).notices[0]
    assert not any(entry.headers["Cookie"] for entry in site.log)
