"""The moves as rules for nginx, Apache and `_redirects`.

A site chose these paths, so none reaches a rule but as escapes that mean themselves.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from urllib.parse import quote, unquote

from mirror.export.site.base import Base
from mirror.export.site.layout import EXECUTED, INDEX, Move

NOT_FOUND = "404.html"
_LONGEST = 3800  # nginx refuses a file with a word of 4 KB, and Apache one with a line of 8.


def fits(move: Move, base: Base) -> bool:
    words = _pattern(unquote(base.prefix + move.path)), _pattern(move.query), _target(move, base)
    return sum(map(len, words)) < _LONGEST


def nginx(moves: Iterable[Move], base: Base) -> Iterator[str]:
    prefix = _nginx_string(unquote(base.prefix))
    files = (
        f'absolute_redirect off; error_page 404 "{prefix}/{NOT_FOUND}";'
        f" try_files $uri $uri.html ${{uri}}{INDEX} $uri/ =404;"
    )
    yield "# Include this in the server block, before any location that is a regular expression."
    yield f'location ~ "^{_pattern(unquote(base.prefix))}/" {{ {files} }}'
    for path, own in groupby(_in_order(moves), lambda move: unquote(move.path)):
        yield f'location = "{prefix}{_nginx_string(path)}" {{'
        for move in own:
            bare, mark, fragment = _target(move, base).partition("#")
            if move.query:
                test = f'$args ~ "^{_query_pattern(move.query)}$"'
                yield f'    if ({test}) {{ return {move.status} "{bare}{mark}{fragment}"; }}'
            else:
                query = "" if "?" in bare else "$is_args$args"
                yield f'    return {move.status} "{bare}{query}{mark}{fragment}";'
        yield f"    {files}"
        yield "}"


def apache(moves: Iterable[Move], base: Base) -> Iterator[str]:
    yield "# Needs mod_rewrite, and AllowOverride FileInfo Indexes."
    yield f"ErrorDocument 404 {base.prefix}/{NOT_FOUND}"
    # Apache would otherwise run a page named like `a.php.html`.
    yield from (f"{name} {' '.join(sorted(EXECUTED))}" for name in ("RemoveHandler", "RemoveType"))
    yield """<If "-f '%{REQUEST_FILENAME}.html'">\n    DirectorySlash Off\n</If>"""
    yield "RewriteEngine On"
    for move in _in_order(moves):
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


def redirects(moves: Iterable[Move], base: Base) -> Iterator[str]:
    """Netlify's format. With `!`, a rule wins over the page that stands in for it."""
    for move in _in_order(moves):
        pairs = move.query.split("&") if move.query else []
        if all(re.fullmatch(r"[^=]+=[^=]+", pair) for pair in pairs):
            words = [quote(word, "/%=") for word in (base.prefix + move.path, *pairs)]
            scheme, target = re.split(r"(?=/)", _target(move, base), maxsplit=1)
            # A colon before a letter begins a placeholder.
            target = scheme + re.sub(r":(?=[^0-9])", "%3A", target)
            yield " ".join([*words, target, f"{move.status}!"])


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
    return rf"{_pattern(query)}(?:&(?:utm_[a-z]+|fbclid|gclid)=[^&]*)*"


def _nginx_string(text: str) -> str:
    """For a location, in which `$` means nothing."""
    return re.sub(r'["\\]', r"\\\g<0>", text)
