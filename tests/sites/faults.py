"""Routes that misbehave, and a site whose names collide in every way."""

import hashlib
import random
import re

from tests.sites.server import Reply, page, png, redirect


def raw(data, close=True):
    """A route that writes these bytes, or each of these pieces, whatever HTTP says."""

    def answer(request):
        for piece in [data] if isinstance(data, bytes) else data():
            request.wfile.write(piece)
        request.close_connection = close

    return answer


def head(status=200, **headers):
    lines = (f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    return f"HTTP/1.1 {status} X\r\n{''.join(lines)}\r\n".encode()


hang_up = raw(b"")


def stall(sent=b""):
    def answer(request):
        request.wfile.write(sent)
        request.server.closing.wait()
        request.close_connection = True

    return answer


def drip(start, piece, pause):
    """Sends `piece` for ever."""

    def answer(request):
        request.wfile.write(start)
        while not request.server.closing.wait(pause):
            request.wfile.write(piece)
        request.close_connection = True

    return answer


def in_turn(*answers):
    """Gives each answer once, and then the last for ever."""
    left = list(answers)

    def answer(request):
        chosen = left.pop(0) if len(left) > 1 else left[0]
        return chosen(request) if callable(chosen) else chosen

    return answer


def tag_of(body):
    return f'"{hashlib.sha256(body).hexdigest()[:16]}"'


def ranged(body, cut=None):
    """A file that honours Range and If-Range. With `cut`, only so many bytes are sent each time."""
    etag = tag_of(body)

    def answer(request):
        wanted = re.fullmatch(r"bytes=(\d+)-", request.headers.get("Range", ""))
        if request.headers.get("If-None-Match") == etag:
            return Reply(body)
        start = int(wanted[1]) if wanted and request.headers["If-Range"] == etag else 0
        if start >= len(body):
            return Reply(status=416)
        span = {"Content_Range": f"bytes {start}-{len(body) - 1}/{len(body)}"} if start else {}
        headers = {"Content_Type": "application/octet-stream", "ETag": etag, **span}
        request.entry.status = 206 if start else 200
        request.wfile.write(head(request.entry.status, Content_Length=len(body) - start, **headers))
        return raw(body[start:][:cut], close=cut is not None)(request)

    return answer


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def colliding(version=1):
    """Version 2 changes, adds and drops a page, and a file that two URLs shared."""
    new = version == 2
    rivals = ["/a", "/a/", "/A", "/a/index.html", "/index.html", "/x.json", "/x.json/y", "/moved"]
    routes = {
        "/": page(*rivals, "/twin.png", "/TWIN.png", "/d/e", "/D/f", "/new" if new else "/old/"),
        "/a": page("img.png", text="a", head='<link rel=stylesheet href="/s.css">'),
        "/a/": page("img.png", text="a", head='<link rel=stylesheet href="/s.css">'),
        "/A": page("/a", "/missing", text=f"capital, version {version}"),
        "/a/index.html": page("/A", text="literal"),
        "/x.json": "{}",
        "/x.json/y": page("../x.json"),
        "/moved": redirect("/A#top", 301),
        "/d/e": page("/s/same.png", "/s//same.png"),
        "/D/f": page("/d/e"),
        "/new" if new else "/old/": page("/", text="comes and goes"),
        "/s.css": "p { background: url(img.png) }",
        "/img.png": png(8 + new),
        "/a/img.png": png(3),
        "/twin.png": png(4),
        "/TWIN.png": png(5),
        "/s/same.png": png(6 + new),
        "/s//same.png": png(6),
    }
    return routes | {"/index.html": routes["/"]}
