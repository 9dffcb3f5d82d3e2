"""The moves and headers, in the words of each kind of host.

A site chose these paths, so none reaches a rule but as escapes that mean themselves.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from mirror import urls
from mirror.export.site.base import Base
from mirror.export.site.headers import FileHeaders, Headers
from mirror.export.site.layout import EXECUTED, INDEX, Move
from mirror.urls import media
from mirror.urls.conventions import TRACKING_NAME
from mirror.urls.naming import ADDED

NOT_FOUND = "404.html"
_LONGEST = 3600  # nginx refuses a file with a word of 4 KB, and Apache one with a line of 8.
# The lowest limits on `_redirects`. The first is Cloudflare's, and the others are GitLab's.
_REDIRECT_LENGTH = 1000
_REDIRECTS = 1000
_REDIRECTS_SIZE = 64_000


class Rules(NamedTuple):
    """What a host is told."""

    moves: list[Move]
    headers: Headers
    base: Base


def fits(move: Move, base: Base) -> bool:
    words = _pattern(unquote(base.prefix + move.path)), _pattern(move.query), _target(move, base)
    return sum(map(len, words)) < _LONGEST


def _nginx(rules: Rules) -> Iterator[str]:
    base, types = rules.base, rules.headers.by_extension
    prefix, start = _nginx_string(unquote(base.prefix)), f"^{_pattern(unquote(base.prefix))}/"
    files = (
        f'absolute_redirect off; error_page 404 "{prefix}/{NOT_FOUND}";'
        f" try_files $uri $uri.html ${{uri}}{INDEX} $uri/ =404;"
    )
    yield "# Include this in the server block, before any location that is a regular expression."
    # A `types` block replaces the host's whole table, so each is kept to its own extension.
    for extension, content_type in types.items():
        own_type = _nginx_types(extension, content_type)
        yield f'location ~* "{start}.*{_pattern(extension)}$" {{ {own_type} {files} }}'
    yield f'location ~ "{start}" {{ {files} }}'

    moves: dict[str, list[Move]] = defaultdict(list)
    for move in _in_order(rules.moves):
        moves[unquote(move.path)].append(move)
    for path in sorted({*moves, *rules.headers.by_path}):
        yield f'location = "{prefix}{_nginx_string(path)}" {{'
        yield from (f"    {_nginx_move(move, base)}" for move in moves[path])
        yield from (f"    {line}" for line in _nginx_headers(path, rules.headers))
        yield f"    {files}"
        yield "}"


def _nginx_move(move: Move, base: Base) -> str:
    bare, mark, fragment = _target(move, base).partition("#")
    if move.query:
        test = f'$args ~ "^{_query_pattern(move.query)}$"'
        return f'if ({test}) {{ return {move.status} "{bare}{mark}{fragment}"; }}'
    query = "" if "?" in bare else "$is_args$args"
    return f'return {move.status} "{bare}{query}{mark}{fragment}";'


def _nginx_headers(path: str, headers: Headers) -> Iterator[str]:
    own, extension = headers.by_path.get(path, FileHeaders("", "")), urls.extension(path)
    if own.content_type:
        yield f'types {{ }} default_type "{own.content_type}";'
    elif extension in headers.by_extension:
        yield _nginx_types(extension, headers.by_extension[extension])
    if own.robots:
        yield f'add_header X-Robots-Tag "{own.robots}";'


def _nginx_types(extension: str, content_type: str) -> str:
    """With HTML, as a page may answer at a path such as /about/node.js."""
    return f'types {{ {media.HTML} html; "{content_type}" {extension[1:]}; }}'


def _apache(rules: Rules) -> Iterator[str]:
    base = rules.base
    yield "# Needs mod_rewrite, and AllowOverride FileInfo Indexes."
    yield f"ErrorDocument 404 {base.prefix}/{NOT_FOUND}"
    yield "# Apache acts on every extension in a name, as in a.php.html or numpy.var.html."
    yield from (f"{name} {' '.join(sorted(EXECUTED))}" for name in ("RemoveHandler", "RemoveType"))
    yield "RemoveOutputFilter .shtml"
    yield "RemoveEncoding .br .gz .tgz .Z"
    yield """<If "-f %{REQUEST_FILENAME}">\n    SetHandler default-handler\n</If>"""
    yield """<If "-f '%{REQUEST_FILENAME}.html'">\n    DirectorySlash Off\n</If>"""
    yield from _apache_headers(rules.headers, base)
    yield "RewriteEngine On"
    for move in _in_order(rules.moves):
        target = _target(move, base).replace("%", r"\%")
        if move.query:
            yield f"RewriteCond %{{QUERY_STRING}} ^{_query_pattern(move.query)}$"
        flags = f"R={move.status},NE,END"
        if move.query and "?" not in target:
            flags += ",QSD"
        yield f"RewriteRule ^{_pattern(unquote(move.path)[1:])}$ {target} [{flags}]"
    for pattern, ending in (("[^?]*[^?/]", ".html"), ("[^?]*/|", INDEX)):
        yield f"RewriteCond %{{REQUEST_FILENAME}}{ending} -f"
        yield f"RewriteRule ^({pattern})$ $1{ending} [B=%#,END]"


def _apache_headers(headers: Headers, base: Base) -> Iterator[str]:
    for extension, content_type in headers.by_extension.items():
        yield f'AddType "{content_type}" {extension}'
    for path, own in headers.by_path.items():
        yield f'<If "%{{REQUEST_URI}} =~ m#^{_pattern(unquote(base.prefix) + path)}$#">'
        if own.content_type:
            yield f'    ForceType "{own.content_type}"'
        if own.robots:
            yield "    <IfModule mod_headers.c>"
            yield f'        Header set X-Robots-Tag "{own.robots}"'
            yield "    </IfModule>"
        yield "</If>"


def _redirects(rules: Rules) -> Iterator[str]:
    """Only `FROM TO STATUS`, which Cloudflare, GitLab and Netlify all accept.

    It cannot tell one query from another. A forwarding page answers for whatever is left out.
    """
    with_queries = {move.path for move in rules.moves if move.query}
    count = size = 0
    for move in _in_order(rules.moves):
        line = _redirect_line(move, rules.base, [])
        if move.path in with_queries or len(line) > _REDIRECT_LENGTH:
            continue
        count, size = count + 1, size + len(line) + 1
        if count > _REDIRECTS or size > _REDIRECTS_SIZE:
            return
        yield line


def _netlify_redirects(rules: Rules) -> Iterator[str]:
    """Netlify alone matches queries, and with `!` prefers a rule to the forwarding page."""
    for move in _in_order(rules.moves):
        pairs = move.query.split("&") if move.query else []
        # It ignores a slash at the end, so such a rule would match its own target.
        loops = move.path.rstrip("/") == re.split("[?#]", move.target)[0].rstrip("/")
        if not loops and all(re.fullmatch(r"[^=]+=[^=]+", pair) for pair in pairs):
            yield _redirect_line(move, rules.base, pairs) + "!"


def _redirect_line(move: Move, base: Base, pairs: list[str]) -> str:
    words = [quote(word, "/%=") for word in (base.prefix + move.path, *pairs)]
    scheme, target = re.split(r"(?=/)", _target(move, base), maxsplit=1)
    # A colon before a letter begins a placeholder.
    target = scheme + re.sub(r":(?=[^0-9])", "%3A", target)
    return " ".join([*words, target, str(move.status)])


def _headers(rules: Rules) -> Iterator[str]:
    """For Cloudflare and Netlify, which know the usual extensions."""
    for path, own in rules.headers.by_path.items():
        yield rules.base.prefix + quote(path, "/@=,+")
        if own.content_type:
            yield f"  Content-Type: {own.content_type}"
        if own.robots:
            yield f"  X-Robots-Tag: {own.robots}"


FILES: dict[str, Callable[[Rules], Iterator[str]]] = {
    f"{ADDED}/nginx.conf": _nginx,
    ".htaccess": _apache,
    "_redirects": _redirects,
    f"{ADDED}/netlify-redirects": _netlify_redirects,
    "_headers": _headers,
}


def _in_order(moves: Iterable[Move]) -> list[Move]:
    """By path, with the rule for any query after those for one."""
    return sorted(moves, key=lambda move: (unquote(move.path), not move.query, move))


def _target(move: Move, base: Base) -> str:
    return quote(base.local(move.target), "/:?#&=%@+,;[]", errors="replace")


def _pattern(text: str) -> str:
    plain = re.sub(rb"[^\w/=&-]", lambda match: rb"\x%02x" % match[0][0], text.encode())
    return plain.decode()


def _query_pattern(query: str) -> str:
    """Links that people share gain parameters for counting visits."""
    return rf"{_pattern(query)}(?:&(?i:{TRACKING_NAME})=[^&]*)*"


def _nginx_string(text: str) -> str:
    """For a location, in which `$` means nothing."""
    return re.sub(r'["\\]', r"\\\g<0>", text)
