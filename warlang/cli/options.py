"""Arguments that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

from warlang.ownership import check_output
from warlang.runtime.evaluation.seeds import MAX_SEED

MAX_WORKERS = 1_024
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


def output_path(text: str) -> Path:
    """A file that slow work will end in, so it is refused now if it would be then."""
    check_output(Path(text))
    return Path(text)


def page_path(text: str) -> Path:
    if text.lower().endswith(".war"):
        raise ArgumentTypeError(f"a page must not replace {text!r}; name one such as game.html")
    return output_path(text)


def add_out(parser: ArgumentParser, *, is_slow: bool = False) -> None:
    help = "write the result to this file, as UTF-8, and not to standard output"
    kind = output_path if is_slow else Path
    action = parser.add_argument("--out", type=kind, metavar="FILE", help=help)
    action.complete = FILES  # type: ignore[attr-defined]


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
