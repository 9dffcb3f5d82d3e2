"""A loopback site behind a form login, whose sessions can be made to lapse."""

import secrets
import threading
from http.cookies import SimpleCookie
from urllib.parse import parse_qs, quote

from tests.sites.server import Reply, page, redirect

USER, PASSWORD = "ada", "pä55 w&rd-9"
FORM = """<form method=post accept-charset=UTF-8 action="{action}">
<input type=hidden name=csrf value="{csrf}">
<input name=who><input type=password name=pw><button name=go value=1>Go</button></form>"""
REFUSALS = ("redirect", "moved", "form", "403")


class Members:
    """`refusal` is how a stranger is turned away, and `lasts` how many pages a session gets."""

    def __init__(self, serve, refusal="redirect", size=12, sign_out=True, lasts=None):
        self.refusal = refusal
        self.lasts = lasts
        self.logins = 0
        self.password = PASSWORD
        self.sessions = {}
        self.extra = ["/logout"] if sign_out else []
        self.texts = {f"/p{n}": f"Private article {n}" for n in range(size)}
        self.texts["/"] = "Private home"
        self._lock = threading.Lock()
        self.site = serve({"/robots.txt": Reply("", 404)})
        self.site.fallback = self._answer
        self.url, self.login = self.site.url, self.site.url + "login"
        self.form_login = {"login": self.login, "user": USER, "password": PASSWORD}

    def new_session(self):
        self.sessions[token := secrets.token_hex(16)] = self.lasts or 10**9
        return token

    def cookie_file(self, folder):
        file = folder / "cookies.txt"
        file.write_text(f"127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\t{self.new_session()}\n")
        return str(file)

    def form(self, status=200):
        csrf = secrets.token_hex(8)
        body = f"<title>Sign in</title>{FORM.format(action='/login', csrf=csrf)}"
        headers = {"Set-Cookie": f"csrf={csrf}; Path=/", "Content-Type": "text/html"}
        return Reply(body, status, headers)

    def refuse(self, request):
        if self.refusal in ("form", "403"):
            return self.form(200 if self.refusal == "form" else 403)
        status = 301 if self.refusal == "moved" else 302
        # As many frameworks do, it also starts a new session, which is not signed in.
        fresh = {"Set-Cookie": "sid=none; Path=/"}
        return redirect(f"/login?next={quote(request.path)}", status, **fresh)

    def _answer(self, request):
        jar = SimpleCookie(request.headers.get("Cookie", ""))
        cookies = {name: morsel.value for name, morsel in jar.items()}
        if request.path.startswith("/login"):
            return self._sign_in(request, cookies) if request.command == "POST" else self.form()
        with self._lock:
            if self.sessions.get(token := cookies.get("sid"), 0) <= 0:
                return self.refuse(request)
            self.sessions[token] -= 1
        if (text := self.texts.get(request.path)) is None:
            return Reply("Not found", 404)
        if callable(text):
            return text(request)
        return page(*(self.texts if request.path == "/" else ["/"]), *self.extra, text=text)

    def _sign_in(self, request, cookies):
        sent = {name: values[0] for name, values in parse_qs(request.body.decode()).items()}
        if sent != {"csrf": cookies.get("csrf"), "who": USER, "pw": self.password, "go": "1"}:
            return self.form()
        self.logins += 1
        return redirect("/", 303, **{"Set-Cookie": f"sid={self.new_session()}; Path=/"})
