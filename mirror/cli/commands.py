"""The words that `mirror` takes as a command. Each is a module here with `main(words) -> int`."""

COMMANDS = (
    "update",
    "status",
    "settings",
    "remove",
    "history",
    "diff",
    "restore",
    "convert",
    "why",
    "verify",
    "search",
    "serve",
    "export",
    "batch",
    "ui",
)
