"""`mirror remove DIR PATH...`."""

from collections.abc import Sequence

from mirror.assets.words import command_line, counted
from mirror.cli import prompt
from mirror.cli.parser import Parser
from mirror.cli.terminal import complain, say, say_json
from mirror.copy import Copy
from mirror.errors import Exit
from mirror.results import Removed

_LISTED = 20


def main(words: Sequence[str]) -> int:
    parser = Parser(
        prog="mirror remove",
        usage="mirror remove DIR PATH... [OPTION]...",
        description="Take pages out of a copy, with the files that only they use. Later updates "
        "leave them out.\nIt lists what will go, and asks first.",
    )
    add = parser.add_argument
    parser.add_copy()
    add("paths", nargs="+", metavar="PATH", help="A URL, a /path or a file, with all under it.")
    add("--purge", action="store_true", help="Erase them from the history too, for good.")
    add("-y", "--yes", action="store_true", help="Do not ask.")
    add("--dry-run", action="store_true", help="Only list what would go.")
    parser.add_quiet()
    parser.add_json()
    arguments = parser.parse(words)
    copy, paths, purge = Copy(arguments.folder), arguments.paths, arguments.purge
    if arguments.json and not (arguments.yes or arguments.dry_run):
        parser.error("with --json, give --yes or --dry-run")
    if arguments.dry_run or not arguments.yes:
        planned = copy.remove(*paths, purge=purge, dry_run=True)
        if arguments.json:
            say_json(planned)
        else:
            _list(planned, everything=arguments.dry_run)
        if arguments.dry_run:
            return Exit.OK
        if not prompt.agrees("Erase these for good?" if purge else "Remove these?"):
            complain("Nothing was removed. --yes removes them without asking.")
            return Exit.OTHER
    removed = copy.remove(*paths, purge=purge)
    if arguments.json:
        say_json(removed)
    else:
        _show(removed, copy, arguments.quiet)
    return Exit.OK


def _list(planned: Removed, everything: bool) -> None:
    for noun, urls in (("page", planned.pages), ("other file", planned.files)):
        shown = urls if everything else urls[:_LISTED]
        if urls:
            say(f"{counted(len(urls), noun)}:")
        for url in shown:
            say(f"  {url}")
        if len(urls) > len(shown):
            say(f"  and {len(urls) - len(shown):,} more (--dry-run lists them all)")


def _show(removed: Removed, copy: Copy, quiet: bool) -> None:
    for notice in removed.notices:
        complain(notice)
    if quiet:
        return
    groups = (("page", removed.pages), ("other file", removed.files))
    what = " and ".join(counted(len(urls), noun) for noun, urls in groups if urls) or "nothing"
    updates = "Updates will leave that part of the site out."
    if removed.run:
        undo = command_line("mirror", "restore", copy.folder, "--to", removed.run.number - 1)
        say(f"Removed {what}. {updates}")
        say(f"The copy's history still has it. To bring it back: {undo}")
    else:
        say(f"Erased {what} from the copy and its history. {updates}")
