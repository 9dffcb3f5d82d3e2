"""Each site ends by calling `done(7)`. Its copy must do so too, from file://."""

import base64

from tests.sites.server import Reply, png, redirect

DONE = "<!doctype html><script>done = value => window.result = value</script><body>"
SHOW = "show = src => Object.assign(new Image, {onload() { done(this.naturalWidth) }, src});"
ADD = (
    "add = (tag, props) => document.head.append(Object.assign(document.createElement(tag), props));"
)
SPRITE = '<svg xmlns="http://www.w3.org/2000/svg"><g id="a"><rect width="7" height="7"/></g></svg>'
POLL = "const t = setInterval(() => { const v = %s; if (v) { done(v); clearInterval(t) } }, 20)"
WASM = base64.b64decode("AGFzbQEAAAABBQFgAAF/AwIBAAcFAQFmAAAKBgEEAEEHCw==")


def classic(code, **files):
    return {"/": DONE + '<script src="/js/app.js"></script>', "/js/app.js": code, **files}


def module(code, head="", **files):
    tag = '<script type=module crossorigin src="/js/app.js"></script>'
    return {"/": DONE + head + tag, "/js/app.js": code, **files}


READER = DONE + '<a href="/other">other</a><script src="/js/app.js"></script>'
SITES = {
    "modules in a cycle": module(
        "import {a} from './a.js'; done(a())",
        **{
            "/js/a.js": "import {b} from '/js/b.js'; export let n = 7, a = () => b()",
            "/js/b.js": "import {n} from './a.js'; export function b() { return n }",
        },
    ),
    "a module runs once, before DOMContentLoaded": module(
        "import './a.js'; await null; import('./a.js');"
        "addEventListener('DOMContentLoaded', () => done(6 + runs))",
        **{"/js/a.js": "window.runs = (window.runs ?? 0) + 1"},
    ),
    "import map": module(
        "import n from 'lib'; done(n)",
        '<script type=importmap>{"imports": {"lib": "/v1/lib.js"}}</script>',
        **{"/v1/lib.js": "export default 7"},
    ),
    "json module": module(
        "import n from './n.json' with {type: 'json'}; done(n)", **{"/js/n.json": "7"}
    ),
    "redirected module": module(
        "import n from '/latest.js'; done(n)",
        **{
            "/latest.js": redirect("/v2/lib.js"),
            "/v2/lib.js": "export {default} from './n.js'",
            "/v2/n.js": "export default 7",
        },
    ),
    "import.meta": module(
        f"let {SHOW} show(new URL('../i.png', import.meta.url))", **{"/i.png": png(7)}
    ),
    "module added by script": classic(
        ADD + "add('script', {type: 'module', src: '/m.js'})", **{"/m.js": "export {}; done(7)"}
    ),
    "fetch with a cache buster": classic(
        "fetch(new Request('/n.json?t=' + Date.now())).then(r => r.json()).then(done)",
        **{"/n.json": "7"},
    ),
    "fetch of what was not saved": classic(
        "fetch(['/no', 'thing'].join('')).then(r => done(r.status - 397))"
    ),
    "fetch of a page": classic(
        "fetch('/other').then(r => r.text()).then(t => done(t.includes('href=\"/\"') && 7))",
        **{"/other": "<script>parent.done?.(0)</script><a href=/>home</a>", "/": READER},
    ),
    "wasm": classic(
        "WebAssembly.instantiateStreaming(fetch('/f.wasm'))"
        ".then(m => done(m.instance.exports.f()))",
        **{"/f.wasm": WASM},
    ),
    "xhr": classic(
        "x = new XMLHttpRequest; x.open('GET', '/api/n'); x.setRequestHeader('A', 'b');"
        "x.onload = () => done(x.status == 200 && +x.responseText); x.send()",
        **{"/api/n": Reply("7", headers={"Content-Type": "application/json"})},
    ),
    "worker that imports and fetches": classic(
        "w = new Worker('/w.js'); w.onmessage = e => done(e.data); w.postMessage(1)",
        **{
            "/w.js": "importScripts('lib/two.js');"
            "onmessage = async e =>"
            "postMessage(e.data + two + await (await fetch('n.json')).json())",
            "/lib/two.js": "const two = location.pathname == '/w.js' && 2",
            "/n.json": "4",
        },
    ),
    "xhr in a worker": classic(
        "new Worker('/w.js').onmessage = e => done(e.data)",
        **{
            "/w.js": "x = new XMLHttpRequest; x.onload = () => postMessage(+x.responseText);"
            "x.open('GET', 'n.json'); x.send()",
            "/n.json": "7",
        },
    ),
    "module named by a custom element": {
        "/": DONE + "<my-island code='/c.js'></my-island>"
        "<script type=module>import(document.body.firstChild.getAttribute('code'))</script>",
        "/c.js": "done(7)",
    },
    "link read back from markup": classic(
        "document.body.innerHTML = '<a href=a/b>';"
        "done(document.links[0].getAttribute('href') == 'a/b' && 7)"
    ),
    "module worker": classic(
        "new Worker('/w.js', {type: 'module'}).onmessage = e => done(e.data)",
        **{"/w.js": "import n from './n.js'; postMessage(n)", "/n.js": 'export default +"7" // %#'},
    ),
    "markup added by script": classic(
        """document.body.innerHTML = '<img crossorigin srcset="/i.png 1x, /no.png 2x">';"""
        + POLL % "document.images[0].naturalWidth",
        **{"/i.png": png(7)},
    ),
    "sheet added by script": classic(
        ADD
        + "add('link', {rel: 'stylesheet', crossOrigin: '', href: '/s.css?v=1', "
        + "onload: () => done(parseInt(getComputedStyle(document.body).marginTop))})",
        **{"/s.css?v=1": "body { margin: 7px }"},
    ),
    "style set by script": classic(
        "document.body.style.background = 'url(/i.png)';"
        + SHOW
        + "setTimeout(() => show(document.body.style.backgroundImage.slice(5, -2)))",
        **{"/i.png": png(7)},
    ),
    "sprite in the page": {
        "/": DONE
        + '<svg><use href="/s.svg#a"/></svg><script>%s</script>'
        % (POLL % "document.querySelector('use').getBBox().width"),
        "/s.svg": SPRITE,
    },
    "sprite added by script": classic(
        """document.body.innerHTML = '<svg><use href="/s.svg#a"/></svg>';"""
        + POLL % "document.querySelector('use').getBBox().width",
        **{"/s.svg": SPRITE},
    ),
    "text track": {
        "/": DONE
        + '<video><track default src="/t.vtt" onload="done(this.track.cues[0].endTime)"></video>',
        "/t.vtt": "WEBVTT\n\n00:00.000 --> 00:07.000\nHello",
    },
    "the site's location": classic(
        "const {location: l} = window, a = document.createElement('a'); a.href = 'x?y';"
        "done([l.href, document.URL, new URL('.', a).href, window.origin + '/']"
        ".every(u => u == location.protocol + '//' + location.host + '/') && l.port > 0 && 7)"
    ),
    "cookies": classic("document.cookie = 'n=7; path=/'; done(+document.cookie.slice(2))"),
    "modules in a cycle, imported late": module(
        "await null; setTimeout(() => import('./a.js').then(m => done(m.n)))",
        '<script type=importmap>{"imports": {}}</script>',
        **{
            "/js/a.js": "import {m} from './b.js'; export let n = m + 1; export function f() {}",
            "/js/b.js": "import {f} from './a.js'; f(); export let m = 6",
        },
    ),
    "storage on the next page": {
        "/": DONE + "<a href=b/ onclick='sessionStorage.s = 2'>b</a><script>localStorage.l = 4;"
        "document.cookie = 'c=1'; onload = () => document.links[0].click()</script>",
        "/b/": DONE + "<script>done(!location.search && "
        "+localStorage.l + +sessionStorage.s + +document.cookie.slice(-1))</script>",
    },
    "a parked script": {
        "/": DONE + "<script type=text/plain data-cookieconsent=stats>"
        "done(location.pathname == '/' && 7)</script>"
        "<script>eval(document.scripts[1].text)</script>"
    },
    "a script in a data URL": {
        "/": DONE
        + "<script src=\"data:text/javascript,done(location.pathname=='/'%26%267)\"></script>"
    },
    "selectors on URLs": {
        "/": DONE + "<link rel=stylesheet href=/s.css><a href=/b>b</a><script>"
        "const a = document.querySelector('a[href^=\"/b\"]');"
        "done(a.matches('[href=\"/b\"]') && parseInt(getComputedStyle(a).marginLeft))</script>",
        "/s.css": "a[href='/b'] { margin-left: 7px } a[href$='.html'] { margin-left: 1px }",
        "/b": "b",
    },
    "a selector that is not valid": classic(
        "try { document.querySelector('a[href=/b]') } catch { done(7) }"
    ),
    "another size of an image": {
        "/": DONE + "<img src=/p1-40x40.png><img src=/p1-90x90.png><img src=/p2-99x99.png>"
        f"<script>{SHOW} show('/p1-' + 640 + 'x480.png')</script>",
        "/p1-40x40.png": png(3),
        "/p1-90x90.png": png(7),
        "/p2-99x99.png": png(9),
    },
    "another size from an image service": {
        "/": DONE + "<img src='/i?id=1&w=9'><img src='/i?id=2&w=9'>"
        f"<script>{SHOW} show('/i?w=' + 640 + '&id=2')</script>",
        "/i?id=1&w=9": Reply(png(3), headers={"Content-Type": "image/png"}),
        "/i?id=2&w=9": Reply(png(7), headers={"Content-Type": "image/png"}),
    },
    "a cache buster among other parameters": {
        "/": DONE + "<a href='/n?a=1&b=2'></a><a href='/n?a=2&b=2'></a><script>"
        "fetch(['/n?b=2', '_=' + Date.now(), 'a=2'].join('&'))"
        ".then(r => r.json()).then(done)</script>",
        "/n?a=1&b=2": Reply("1", headers={"Content-Type": "application/json"}),
        "/n?a=2&b=2": Reply("7", headers={"Content-Type": "application/json"}),
    },
    "fetch of a linked page with no scripts": {
        "/": DONE + "<a href=/part></a><script>"
        "fetch(document.links[0]).then(r => r.text()).then(t => done(+t.slice(3)))</script>",
        "/part": "<p>7",
    },
    "a GET form": {
        "/": DONE + "<form action=/s><select name=n><option>1<option>é 7</select></form><script>"
        "const [f] = document.forms; f.n.selectedIndex = 1;"
        "onload = () => f.requestSubmit()</script>",
        "/s?n=1": DONE + "<script>done(1)</script>",
        "/s?n=%C3%A9+7": DONE + "<script>done(7)</script>",
    },
    "a style in a shadow root": classic(
        "root = document.body.attachShadow({mode: 'open'}); p = document.createElement('p');"
        f"root.append(p); p.style.background = 'url(/i.png?v=1)'; {SHOW}"
        "setTimeout(() => show(p.style.backgroundImage.slice(5, -2)), 200)",
        **{"/i.png?v=1": png(7)},
    ),
    "a frame written by script": {
        "/": DONE
        + "<iframe></iframe><script>frames[0].document.write('<img src=\"/i.png\">');"
        + "frames[0].document.close();"
        + POLL % "frames[0].document.images[0].naturalWidth"
        + "</script>",
        "/i.png": png(7),
    },
    "a frame that calls its parent and steers another": {
        "/": DONE + "<iframe name=main></iframe><iframe src=/menu></iframe>",
        "/menu": "<script>parent.main.location.href = '/deep/main'</script>",
        "/deep/main": "<script>parent.done(7)</script>",
    },
    "a sheet's rules": {
        "/": DONE + "<link rel=stylesheet href=/s.css><script>const [s] = document.styleSheets;"
        "s.insertRule(`body { margin: ${s.cssRules.length + 5}px }`, 2);"
        "done(parseInt(getComputedStyle(document.body).marginTop))</script>",
        "/s.css": "p { color: red } body { margin: 1px }",
    },
    "an image read from a canvas": classic(
        "i = new Image; i.src = '/i.png'; c = document.createElement('canvas').getContext('2d');"
        "i.decode().then(() => (c.drawImage(i, 0, 0), done(c.getImageData(0, 0, 1, 1).data[0])))",
        **{"/i.png": png(2, shade=7)},
    ),
    "a script in the encoding of its page's header": {
        "/": Reply(
            DONE + "<script src=/a.js></script>",
            headers={"Content-Type": "text/html; charset=koi8-r"},
        ),
        "/a.js": Reply(
            "done('я' == '\\u044f' && 7)".encode("koi8-r"),
            headers={"Content-Type": "text/javascript"},
        ),
    },
}
