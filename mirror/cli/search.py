"""`mirror search DIR WORDS`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from mirror.assets.extras import install_command
from mirror.assets.words import counted
from mirror.cli.parser import Parser
from mirror.cli.terminal import complain, safe, say, say_json
from mirror.copy import Copy
from mirror.errors import Exit
from mirror.results import Hit, Hits

_NOTICEABLE = 200  # Pages to index.
_WIDEST = 100


def main(words: Sequence[str]) -> int:
    parser = Parser(
        prog="mirror search",
        usage="mirror search DIR WORD... [OPTION]...",
        description="Find the pages of a copy that have all of the words, best first.",
        epilog="For an exact phrase, put double quotes inside single ones: '\"foreign key\"'.\n"
        "Put -- before words that begin with a dash.",
    )
    parser.add_copy()
    parser.add_argument("words", metavar="WORD", nargs="*", help="What to look for.")
    parser.add_argument(
        "-n", "--limit", type=int, default=10, metavar="N", help="Show N pages (default 10)."
    )
    parser.add_json()
    cut = words.index("--") if "--" in words else len(words)
    arguments = parser.parse(words[:cut])
    query = " ".join([*arguments.words, *words[cut + 1 :]])
    if not query.strip():
        parser.error("give the words to look for")
    copy = Copy(arguments.folder)
    hits = copy.search(query, arguments.limit, progress=_tell_of_indexing)
    if arguments.json:
        say_json(hits)
    else:
        _show_all(hits, copy.folder.absolute())
    return Exit.OK if hits else Exit.OTHER


def _tell_of_indexing(stage: str, done: int, pages: int) -> None:
    if pages >= _NOTICEABLE:
        say(f"Indexing {pages} pages first...", sys.stderr)


def _show_all(hits: Hits, root: Path) -> None:
    for number, hit in enumerate(hits, 1):
        _show(number, hit, root)
    if hits.total > len(hits) and sys.stdout.isatty():
        say()
        say(f"The best {len(hits):,} of {hits.total:,} pages. -n {hits.total} shows them all.")
    if unread := hits.unread_pdfs:
        pdfs = counted(unread, "PDF was", "PDFs were")
        complain(f"{pdfs} not searched. To search PDFs, run: {install_command('pdf')}")
    if not hits:
        complain("No page has all of these words.")


def _show(number: int, hit: Hit, root: Path) -> None:
    if number > 1:
        say()
    indent = " " * len(f"{number}. ")
    title = f"{number}. {hit.title}"
    if hit.section:
        title += f" > {hit.section}"
    if not sys.stdout.isatty() or os.environ.get("TERM") == "dumb":
        say(title)
        say(f"{indent}{root / hit.path}")
        say(indent + "".join(piece.text for piece in hit.snippet))
        return
    from rich.console import Console
    from rich.padding import Padding
    from rich.text import Text

    console = Console(highlight=False)
    console.print(Text(safe(title), "bold"), soft_wrap=True)
    console.print(Text(safe(f"{indent}{root / hit.path}"), "cyan"), soft_wrap=True)
    pieces = ((safe(each.text), "bold yellow" if each.matched else "") for each in hit.snippet)
    snippet = Padding.indent(Text.assemble(*pieces), len(indent))
    console.print(snippet, width=min(console.width, _WIDEST))
