"""What stands in for the report while a run changes the copy, and after one is killed."""

import os
from html import escape

from mirror import assets
from mirror.assets.words import command_line
from mirror.store.store import Store

VERDICT = "The copy is not finished."


def write(store: Store) -> None:
    """It uses no template engine, which takes longer to load than the crawl can wait."""
    command = command_line("mirror", "update", os.path.abspath(store.root))
    page = assets.read("report/templates/unfinished.html").format(
        style=assets.read("assets/base.css") + assets.read("assets/message.css"),
        verdict=VERDICT,
        command=escape(command),
    )
    store.tree.add("report.html", page.encode(errors="replace"))
