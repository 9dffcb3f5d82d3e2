"""`mirror search DIR WORDS`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from mirror.cli.parser import Parser
from mirror.cli.terminal import complain, safe, say
from mirror.errors import Exit
from mirror.search.indexing import unread_pdfs
from mirror.search.search import Hit, find
from mirror.store.snapshot import Snapshot
from mirror.words import counted

_NOTICEABLE = 200  # Pages to index.
_WIDEST = 100
_PDF_EXTRA = "To search PDFs, run: pip install 'mirror-site[pdf]'"


def main(words: Sequence[str]) -> int:
    parser = Parser(
        prog="mirror search",
        usage="mirror search DIR WORD... [OPTION]...",
        description="Find the pages of a copy that have all of the words, best first.",
        epilog="For an exact phrase, put double quotes inside single ones: '\"foreign key\"'.\n"
        "Put -- before words that begin with a dash.",
    )
    parser.add_argument("folder", metavar="DIR", help="The copy.")
    parser.add_argument("words", metavar="WORD", nargs="*", help="What to look for.")
    parser.add_argument(
        "-n", "--limit", type=int, default=10, metavar="N", help="Show N pages (default 10)."
    )
    cut = words.index("--") if "--" in words else len(words)
    arguments = parser.parse(words[:cut])
    query = " ".join([*arguments.words, *words[cut + 1 :]])
    if not query.strip():
        parser.error("give the words to look for")
    if arguments.limit < 1:
        parser.error("--limit: expected a number, 1 or more")
    with Snapshot.read(arguments.folder) as copy:
        total, hits = find(copy, query, arguments.limit, _indexing)
        unread = unread_pdfs(copy)
    for number, hit in enumerate(hits, 1):
        _show(number, hit, copy.root.absolute())
    if total > len(hits) and sys.stdout.isatty():
        say()
        say(f"The best {len(hits):,} of {total:,} pages. -n {total} shows them all.")
    if unread:
        complain(f"{counted(unread, 'PDF was', 'PDFs were')} not searched. {_PDF_EXTRA}")
    if not hits:
        complain("No page has all of these words.")
    return Exit.OK if hits else Exit.OTHER


def _indexing(pages: int) -> None:
    if pages >= _NOTICEABLE:
        say(f"Indexing {pages} pages first...", sys.stderr)


def _show(number: int, hit: Hit, root: Path) -> None:
    if number > 1:
        say()
    indent = " " * len(f"{number}. ")
    title = f"{number}. {hit.title}" + f" > {hit.section}" * bool(hit.section)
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
    pieces = ((safe(text), "bold yellow" * matched) for text, matched in hit.snippet)
    snippet = Padding.indent(Text.assemble(*pieces), len(indent))
    console.print(snippet, width=min(console.width, _WIDEST))
