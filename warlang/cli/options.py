"""Arguments that several commands share."""

import re
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace, _ActionsContainer
from collections.abc import Callable
from glob import glob
from os.path import lexists
from pathlib import Path
from typing import TYPE_CHECKING, Any

from warlang.cli.output import note
from warlang.compiler.limits import MAX_JITTER
from warlang.outputs import check_output
from warlang.runtime.evaluation.seeds import MAX_SEED

if TYPE_CHECKING:
    from warlang.api.scenario import Scenario
    from warlang.compiler.model import Model, Overrides

ENTRANT = "a controller, a run's folder, another file, or FILE:NAME"
MAX_WORKERS = 1_024
# Tells the shell's completion to offer files.
FILES = {"bash": "_shtab_compgen_files", "zsh": "_files", "tcsh": "f"}


def whole_number(lowest: int, highest: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        digits = text.replace("_", "")
        if not (digits.isascii() and digits.isdigit() and len(digits) < 40):
            raise ArgumentTypeError(f"expected a whole number of at least {lowest}, not {text!r}")
        if not lowest <= int(digits) <= highest:
            raise ArgumentTypeError(f"expected a number from {lowest} to {highest:,}, not {text}")
        return int(digits)

    return read


def add_count(
    parser: _ActionsContainer, flag: str, most: int, help: str, default: int | None = None
) -> None:
    help += f" (default: {default})" * bool(default)
    parser.add_argument(flag, type=whole_number(1, most), default=default, metavar="N", help=help)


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


class Wildcards(Action):
    """Windows's shells leave `*` and `?` to the program."""

    def __call__(self, _: object, arguments: Namespace, words: Any, option: object = None) -> None:
        names = []
        for word in words:
            matches = [] if lexists(word) else glob(word.replace("[", "[[]"))  # noqa: PTH207
            names += sorted(matches) or [word]
        setattr(arguments, self.dest, names)


def add_file(parser: ArgumentParser, *, many: bool = False, what: str = "a .war file") -> None:
    """`arguments.file`, or with `many`, `arguments.files`."""
    how: dict[str, Any] = {"nargs": "+", "action": Wildcards} if many else {}
    action = parser.add_argument("files" if many else "file", metavar="FILE", help=what, **how)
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


def loader(file: str, arguments: Namespace) -> Callable[["Overrides"], "Model"]:
    """It shows each of the file's warnings once.

    A controller that the command names is not unused, so it gets none. Nor do a run's files, which
    keep the controllers that its result has replaced.
    """
    from warlang.compiler.frontend import load_model

    shown: set[str] = set()
    command_words = set(re.findall(r"\w+", repr(vars(arguments).values())))

    def load(overrides: "Overrides") -> "Model":
        model = load_model(file, overrides)
        if model.warnings and not is_run_file(Path(file)):
            named = command_words & {*model.controllers}
            for warning in model.warnings:
                if str(warning) not in shown and warning.span.text not in named:
                    shown.add(str(warning))
                    note(f"{warning}\n")
        return model

    return load


def is_run_file(path: Path) -> bool:
    from warlang.runs import names

    parts = names.TACTICS, names.CHOICES, names.OTHERS, names.SCENARIOS, names.BEST_IN
    folder = path.parent.parent if path.parent.name in parts else path.parent
    return any(lexists(each / names.RUN_RECORD) for each in (path, folder))


def scenario_of(arguments: Namespace, file: str | None = None) -> "Scenario":
    from warlang.api.scenario import Scenario
    from warlang.compiler.model import Overrides

    return Scenario(loader(file or arguments.file, arguments)(Overrides(constants(arguments))))


def add_against(parser: ArgumentParser, *, many: bool) -> None:
    what = "opponents, with commas between" if many else "the opponent"
    help = f"{what}, instead of the file's: {ENTRANT}"
    parser.add_argument("--against", metavar="A,B" if many else "NAME", help=help)


def add_jitter(parser: ArgumentParser, default: str) -> None:
    help = f"start each mobile unit up to N steps from its stated cell (default: {default}); "
    help += "0 also ends drift, unless the file states one"
    parser.add_argument("--jitter", type=whole_number(0, MAX_JITTER), metavar="N", help=help)


def add_seed(parser: ArgumentParser, highest: int = MAX_SEED) -> None:
    help = "the random seed (default: one is drawn and reported)"
    parser.add_argument("--seed", type=whole_number(0, highest), metavar="N", help=help)


def add_playing(parser: ArgumentParser, highest_seed: int = MAX_SEED) -> None:
    """What every command that plays games takes."""
    add_seed(parser, highest_seed)
    add_count(parser, "--workers", MAX_WORKERS, "threads to play on (default: every core)")
    add_set(parser)
    add_json(parser)


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
