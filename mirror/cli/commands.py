"""The words that `mirror` takes as a command, each with its line in the help.

A new command is a row here, and a module of that name beside this with `main(words) -> int`.
"""

COMMANDS = {
    "update": "fetch what has changed",
    "status": "tell whether a copy is whole",
    "search": "find words in a copy",
    "verify": "check every file and link",
    "serve": "browse a copy through loopback",
    "export": "to a host, a book, Markdown, zip",
    "history": "list the runs that changed it",
    "diff": "show what an update changed",
    "restore": "go back to an earlier run",
    "remove": "take pages out of a copy",
    "settings": "show what a copy remembers",
    "convert": "rebuild a copy from its originals",
    "why": "explain what became of a URL",
    "batch": "mirror a list of sites",
    "ui": "do all this from your browser",
}


def listing() -> str:
    """The commands for the help, two to a line."""
    rows = [f"{name:<9}{summary:<32}" for name, summary in COMMANDS.items()]
    lines = [f"  {''.join(rows[at : at + 2])}".rstrip() for at in range(0, len(rows), 2)]
    return "\n".join(["commands:", *lines, ""])
