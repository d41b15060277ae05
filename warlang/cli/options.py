"""Arguments that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

from warlang.runtime.evaluation.seeds import MAX_SEED

MAX_WORKERS = 1_024
PAGE_SUFFIXES = (".html", ".htm")
# Tells the shell's completion to offer files.
FILES = {"bash": "_shtab_compgen_files", "zsh": "_files", "tcsh": "f"}


def whole_number(lowest: int, highest: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        digits = text.replace("_", "")
        if not (digits.isascii() and digits.isdigit() and len(digits) < 30):
            raise ArgumentTypeError(f"expected a whole number of at least {lowest}, not {text!r}")
        if not lowest <= int(digits) <= highest:
            raise ArgumentTypeError(f"expected a number from {lowest} to {highest:,}, not {text}")
        return int(digits)

    return read


def assignment(text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not name or not value:
        raise ArgumentTypeError(f"expected NAME=VALUE, not {text!r}")
    return name, value


def page_path(text: str) -> Path:
    """Where a page may go, which is never in place of a scenario or another kind of file."""
    path = Path(text)
    if path.suffix.lower() == ".war" or (
        path.is_file() and path.suffix.lower() not in PAGE_SUFFIXES
    ):
        raise ArgumentTypeError(f"a page must not replace {text!r}; name one such as game.html")
    return path


def add_file(parser: ArgumentParser, *, many: bool = False, what: str = "a .war file") -> None:
    """`arguments.file`, or with `many`, `arguments.files`."""
    name, count = ("files", "+") if many else ("file", None)
    action = parser.add_argument(name, nargs=count, metavar="FILE", help=what)
    action.complete = FILES  # type: ignore[attr-defined]


def add_set(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--set",
        type=assignment,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="give a `let` constant another value; may be repeated",
    )


def constants(arguments: Namespace) -> dict[str, str]:
    return dict(arguments.set)


def add_seed(parser: ArgumentParser) -> None:
    help = "the random seed (default: one is drawn and reported)"
    parser.add_argument("--seed", type=whole_number(0, MAX_SEED), metavar="N", help=help)


def add_workers(parser: ArgumentParser) -> None:
    help = "threads to play on (default: every core)"
    parser.add_argument("--workers", type=whole_number(1, MAX_WORKERS), metavar="N", help=help)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
