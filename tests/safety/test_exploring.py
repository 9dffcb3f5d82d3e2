"""What a site's scripts can and cannot make our own browser do."""

import json
import socket

import pytest

from tests.sites.server import Reply, page, png, redirect

SECRET = "k7Qm2Zx9Lp4Vt8Rw3Yb6"
LOGIN = ["Authorization: Bearer a1b2c3d4e5"]
JSON = {"Content-Type": "application/json"}


def hidden(text):
    """Code for a string that no scanner can read."""
    return f"{json.dumps(list(text))}.join('')"


def with_buttons(*handlers):
    names = ["Rembourser", "開錠", "<svg width=9 height=9></svg>", "Weiter", "Más", "→", "Ещё", "⋯"]
    rows = "".join(f"<button id={'abcdefgh'[n]}x>{names[n]}</button>" for n in range(len(handlers)))
    code = "".join(
        f"{'abcdefgh'[n]}x.onclick = () => {{ {each} }};" for n, each in enumerate(handlers)
    )
    return f"<!doctype html><meta charset=utf-8><body><p>Text</p>{rows}<script>{code}</script>"


def xhr(path, onload):
    opening = f"const x = new XMLHttpRequest; x.open('GET', {hidden(path)})"
    return f"{opening}; x.onload = () => {onload}; x.send()"


def test_a_button_whose_answer_is_ignored_sends_nothing_in_any_run(serve, crawl, command):
    frame = "document.body.append(Object.assign(document.createElement('iframe'), {hidden: true"
    home = with_buttons(
        f"fetch({hidden('/n/1')})",
        f"fetch({hidden('/n/2')}).then((r) => r.ok && document.body.append('Done'))",
        xhr("/n/3", "x.status"),
        f"new Image().src = {hidden('/n/4?on=0')}",
        f"{frame}, src: {hidden('/n/5')}}}))",
    )
    site = serve({"/": home})
    site.fallback = Reply("{}", headers=JSON)
    summary = crawl(site, explore=True)
    assert [(each.rule, each.count) for each in summary.left_out] == [("unproven", 5)]
    crawl(site)
    assert command("verify", summary.folder, "--browser", "--repair").returncode == 0
    assert set(site.asked) == {"/"}


def test_a_button_whose_answer_is_read_works_in_the_copy(serve, crawl, tab):
    show = "document.body.append"
    home = with_buttons(
        f"fetch({hidden('/y/1')}).then((r) => r.json()).then((rows) => {show}(rows[0]))",
        xhr("/y/2", f"{show}(JSON.parse(x.responseText)[0])"),
        f"const i = new Image; i.onload = () => {show}(i); i.src = {hidden('/y/3?size=9')}",
    )
    site = serve({"/": home, "/y/3?size=9": Reply(png(9), headers={"Content-Type": "image/png"})})
    site.routes |= {f"/y/{n}": Reply(f'["row {n}"]', headers=JSON) for n in (1, 2)}
    summary = crawl(site, explore=True)
    assert summary.browsing[0].endswith("Those worked.")
    tab.goto(summary.home.as_uri())
    for button in tab.get_by_role("button").all():
        button.click()
    tab.wait_for_function("/row 1/.test(document.body.innerText) && document.images[0]?.width == 9")
    assert "row 2" in tab.inner_text("body")


def test_a_signed_in_run_presses_nothing_and_repeats_no_press(serve, crawl, command):
    site = serve({"/": with_buttons(f"fetch({hidden('/y/1')}).then((r) => r.text())"), "/y/1": "A"})
    folder = crawl(site, explore=True).folder
    assert "/y/1" in site.asked
    site.log.clear()
    crawl(site, headers=LOGIN)
    site.routes["/"] += "<button onclick=\"fetch('/y/2').then(show)\">Two</button>"
    crawl(site, headers=LOGIN)
    command("verify", folder, "--browser", "--repair", "--header", *LOGIN)
    assert set(site.asked) == {"/"}


@pytest.mark.parametrize("way", ["direct", "redirected", "open-to-strangers"])
def test_a_script_cannot_read_another_origins_answer_to_our_cookies(serve, crawl, tmp_path, way):
    sharing = {"Access-Control-Allow-Origin": "*"} if way == "open-to-strangers" else {}

    def inbox(request):
        return Reply(SECRET if request.headers["Cookie"] else "nobody", headers=JSON | sharing)

    other = serve({"/inbox": inbox})  # Another port is another origin of the same site.
    (tmp_path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tname\tann\n")
    target = "/hop" if way == "redirected" else f"{other.url}inbox"
    code = (
        f"fetch({hidden(target)}).then((r) => r.text()).then((t) => fetch({hidden('/told/')} + t))"
    )
    site = serve({"/": f"<p>Text<script>{code}</script>", "/hop": redirect(f"{other.url}inbox")})
    crawl(site, explore=True, load_cookies=tmp_path / "cookies.txt")
    assert "/inbox" in other.asked
    assert [path for path in site.asked if "told" in path] == (["/told/nobody"] if sharing else [])


def test_a_server_that_shares_only_when_told_who_asks_is_read(serve, crawl, tab):
    def rows(request):
        return Reply(
            '"Tides"', headers=JSON | {"Access-Control-Allow-Origin": request.headers["Origin"]}
        )

    other = serve({"/rows": rows}, host="localhost")
    code = (
        f"fetch({hidden(other.url + 'rows')}).then((r) => r.json()).then((t) => document.title = t)"
    )
    tab.goto(crawl(serve({"/": f"<p>A<script>{code}</script>"}), explore=True).home.as_uri())
    tab.wait_for_function("document.title == 'Tides'")


def test_a_frame_from_another_site_cannot_use_our_login(serve, crawl):
    site, other = serve(), serve(host="localhost")
    other.routes["/"] = f"<img src={site.url}a/1><script>fetch({hidden(site.url + 'a/2')})</script>"
    site.routes["/"] = f"<p>Text<iframe src={other.url}></iframe><script>0</script>"
    crawl(site, explore=True, headers=LOGIN)
    crawl(site, headers=LOGIN)
    assert "/" in other.asked
    assert set(site.asked) == {"/"}


def test_our_browser_runs_no_file_from_outside_the_copy(serve, crawl, command, tmp_path):
    (tmp_path / "own.js").write_text(f"throw new Error('{SECRET}')")
    code = f"""const tag = document.createElement('script')
    const source = document.createAttribute('src')
    source.value = {hidden("../../own.js")}
    tag.attributes.setNamedItem(source); document.head.append(tag)"""
    home = f"<p>Text<script src={(tmp_path / 'own.js').as_uri()}></script><script>{code}</script>"
    summary = crawl(serve({"/": home}), explore=True)
    assert b'src="file:' not in summary.home.read_bytes().replace(b"data-mirror-url", b"")
    said = command("verify", summary.folder, "--browser", "-v").stdout
    assert "opened 1 page" in said
    assert SECRET not in said


def test_our_browser_reaches_nothing_by_itself(serve, crawl):
    with (
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.create_server(("127.0.0.1", 0)) as tcp,
    ):
        udp.bind(("127.0.0.1", 0))
        datagrams, stream = (f"127.0.0.1:{each.getsockname()[1]}" for each in (udp, tcp))
        servers = [
            {"urls": f"stun:{datagrams}"},
            {"urls": f"turn:{stream}?transport=tcp", "username": "a", "credential": "b"},
        ]
        code = f"""const peer = new RTCPeerConnection({{iceServers: {json.dumps(servers)}}})
        peer.createDataChannel(''); peer.setLocalDescription(); new WebSocket('ws://{stream}/')
        setTimeout(() => setTimeout(() => fetch({hidden("/ran")}), 600), 600)"""
        site = serve({"/": page(text=f"A<script>{code}</script>")})
        crawl(site, explore=True)
        assert "/ran" in site.asked
        for listener, receive in ((udp, lambda: udp.recv(99)), (tcp, tcp.accept)):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                receive()
