"""The three editions of the site that release 0.2.0 copied into format_2/."""

from tests.sites.server import Reply, page, redirect

TOKEN = "k7Qm2Zx9Lp4Vt8Rw3Yb6"
START = f"http://site.test/?token={TOKEN}"
_BUTTON = """<button id=b>Rembourser</button>
<script>b.onclick = () => fetch(['', 'commandes', 12, 'rembourser'].join('/'))
function vote() { fetch("/api/note.json", {"method": "POST"}) }</script>"""


def edition(number):
    names = [["oak", "elm"], ["oak", "ash"], ["ash", "yew"]][number - 1]
    links = [*(f"/{name}" for name in names), "/latest", "/notes.txt", f"/share?token={TOKEN}"]
    home = page(*links, text=f"Home, with the key {TOKEN}") + _BUTTON
    return {
        "/": home,
        f"/?token={TOKEN}": home,
        f"/share?token={TOKEN}": page(text="Shared"),
        "/notes.txt": f"Edition {number} of {TOKEN}",
        "/latest": redirect(f"/{names[0]}", 301),
        "/commandes/12/rembourser": Reply("{}", headers={"Content-Type": "application/json"}),
        "/api/note.json": "{}",
        **{f"/{name}": page(text=f"{name} " * 3 + "leaf " * number) for name in names},
    }
