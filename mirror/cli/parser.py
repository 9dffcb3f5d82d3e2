"""Command-line parsers, built from the options. Only what was typed appears in the result."""

import argparse
import re
from collections.abc import Callable, Container, Sequence
from typing import Any, NoReturn

from mirror.errors import UsageError
from mirror.options import DEFAULTS, SPECS

# What a command that fetches for an existing copy must be given again.
ACCESS = [name for name, spec in SPECS.items() if spec.group == SPECS["login"].group]


class Parser(argparse.ArgumentParser):
    """Raises UsageError where argparse would exit, and has the arguments that commands share."""

    def __init__(self, **keywords: Any) -> None:
        keywords.setdefault("formatter_class", _Formatter)
        super().__init__(allow_abbrev=False, **keywords)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message.rstrip('.')}. See '{self.prog} --help'.")

    def add_copy(self) -> None:
        self.add_argument("folder", metavar="DIR", help="The copy.")

    def add_optional_url(self) -> None:
        help = "A URL, a /path, or a file of the copy."
        self.add_argument("url", metavar="URL", nargs="?", default="", help=help)

    def add_quiet(self) -> None:
        self.add_argument("-q", "--quiet", action="store_true", help="Print errors only.")

    def add_json(self) -> None:
        self.add_argument("--json", action="store_true", help="Print the result as JSON.")

    def flags(self) -> dict[str, bool]:
        """Each flag, and whether it takes a value."""
        return {flag: action.nargs != 0 for flag, action in self._option_string_actions.items()}

    def parse(self, words: Sequence[str]) -> argparse.Namespace:
        namespace, unknown = self.parse_known_intermixed_args(words)
        if unknown:  # Only the first, and without its value, which could be a password.
            name = re.sub(r"=.*|(?<=//).*@", "", unknown[0], flags=re.S)
            self.error(f"unknown {'option' if name.startswith('-') else 'argument'} {name}")
        return namespace


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=30)

    def _format_action_invocation(self, action: argparse.Action) -> str:
        if not action.option_strings or action.nargs == 0:
            return super()._format_action_invocation(action)
        return (
            f"{', '.join(action.option_strings)} {self._format_args(action, action.dest.upper())}"
        )


class _Extend(argparse.Action):
    """Lists add up, as in wget, where an empty value clears the list."""

    def __call__(self, parser: Any, namespace: Any, values: Any, flag: str | None = None) -> None:
        before = getattr(namespace, self.dest, [])
        setattr(namespace, self.dest, [*before, *values] if any(values) else [])


def add_options(
    parser: argparse.ArgumentParser, names: Container[str] = SPECS, brief: bool = False
) -> None:
    """Add options by name. With `brief`, the help shows only the common ones."""
    groups: dict[str, Any] = {}
    for name, spec in SPECS.items():
        if name not in names:
            continue
        if spec.group not in groups:
            groups[spec.group] = parser if brief else parser.add_argument_group(spec.group)
        shown = spec.help.replace("%", "%%") if spec.common or not brief else argparse.SUPPRESS
        common: dict[str, Any] = {"dest": name, "default": argparse.SUPPRESS}
        add, default = groups[spec.group].add_argument, DEFAULTS[name]
        if isinstance(default, bool):
            add(*spec.flags, action="store_const", const=not default, help=shown, **common)
        else:
            action = _Extend if isinstance(default, tuple) else "store"
            reader = _reporting(spec.read)
            add(*spec.flags, action=action, type=reader, metavar=spec.metavar, help=shown, **common)
        if spec.undo:
            add(spec.undo, action="store_const", const=default, help=argparse.SUPPRESS, **common)


def given_options(namespace: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(namespace).items() if name in SPECS}


def _reporting(read: Callable[[str], object]) -> Callable[[str], object]:
    def convert(text: str) -> object:
        try:
            return read(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return convert
