"""`mirror why DIR URL`."""

from collections.abc import Iterator, Sequence

from mirror.cli.parser import Parser
from mirror.cli.terminal import say, say_json
from mirror.copy import Copy
from mirror.errors import Exit
from mirror.results import Story

_ENDS_SHOWN = 10


def main(words: Sequence[str]) -> int:
    parser = Parser(
        prog="mirror why",
        usage="mirror why DIR URL",
        description="Tell how a URL was reached and where it is saved, or what left it out.",
    )
    parser.add_copy()
    parser.add_argument("url", metavar="URL", help="A URL, a /path, or a file of the copy.")
    parser.add_json()
    arguments = parser.parse(words)
    story = Copy(arguments.folder).why(arguments.url)
    if arguments.json:
        say_json(story)
    else:
        for line in (story.url, *_fate(story), *_route(story)):
            say(line)
    return Exit.OK


def _fate(story: Story) -> Iterator[str]:
    if story.redirect:
        yield f"Redirects to: {story.redirect}"
    if story.file:
        yield f"Saved as: {story.file.absolute()}"
    if story.failure:
        yield f"{'The latest try failed' if story.file else 'Failed'}: {story.failure}"
    if not story.is_met:
        yield "Not in the copy: no saved page links to it."
    if rule := story.left_out:
        title = "Left out of the latest run" if story.file else "Left out"
        flag = f"; to include, use {rule.flag}" if rule.flag else ""
        yield f"{title if story.is_met else 'A link to it would be left out'}: {rule.reason}{flag}"
    elif story.is_met and not (story.file or story.failure):
        yield "Not saved: it was read only for its links, or no run has asked for it yet."


def _route(story: Story) -> Iterator[str]:
    if story.is_start:
        yield "It is a start URL."
    steps = list(story.route)
    if (hidden := len(steps) - 2 * _ENDS_SHOWN) > 1:
        steps[_ENDS_SHOWN:-_ENDS_SHOWN] = [f"({hidden} more pages)"]
    if steps:
        yield "Reached by way of:"
        yield from (f"  {step}" for step in steps)
