"""Every command. Each has a module here with `add_arguments(parser)` and `run(arguments)`."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Container
from importlib import import_module
from typing import NamedTuple

from warlang.version import VERSION


class Command(NamedTuple):
    module: str
    summary: str
    examples: tuple[str, ...]


COMMANDS = {
    "new": Command("new", "write an example to start from", ("new urban", "new --list")),
    "check": Command("check", "report every problem in the files", ("check urban.war",)),
    "run": Command(
        "run",
        "play each scenario once, or many times",
        ("run urban.war --trace", "run urban.war --watch", "run escort.war --games 200 --seed 1"),
    ),
    "play": Command(
        "play",
        "command a side yourself, in a browser",
        ("play village.war", "play runs/village-1", "play air.war --side red"),
    ),
    "evolve": Command(
        "evolve",
        "evolve a controller, print it and write a run folder",
        ("evolve urban.war", "evolve plain.war --until-win --seed 1 --out first"),
    ),
    "learn": Command(
        "learn", "run dynamic scripting alone", ("learn air.war --episodes 100 --encounters 250",)
    ),
    "sweep": Command(
        "sweep",
        "evolve many times, with varied settings",
        ("sweep plain.war --method gp --vary mutation=0.2,0.8 --runs 3",),
    ),
    "study": Command(
        "study",
        "find which constants decide the outcome, and where each plan breaks",
        ("study raid.war", "study raid.war --vary Garrison=1..9 --control Rush,Kite"),
    ),
    "tournament": Command(
        "tournament",
        "rank controllers by playing each against every other, from both sides",
        ("tournament kiting.war Rush Kite FocusFire", "tournament urban.war Rush runs/urban-1"),
    ),
    "simplify": Command(
        "simplify",
        "print a controller without what never affects its games",
        ("simplify best.war Evolved",),
    ),
    "grammar": Command(
        "grammar", "print the typed grammar that evolution draws from", ("grammar kiting.war",)
    ),
    "sample": Command(
        "sample", "print random controllers from that grammar", ("sample kiting.war --count 3",)
    ),
    "fmt": Command("fmt", "format files in place", ("fmt urban.war", "fmt --check *.war")),
    "import": Command(
        "importing",
        "print a MicroRTS map, a Tiled map or a picture as .war text",
        ("import melee.xml --out melee.war", "import town.tmx", "import sketch.png --cell 8"),
    ),
    "replay": Command(
        "replay",
        "play the orders of MicroRTS traces, and check every state",
        ("replay traces/*.zip", "replay game.zip --html game.html"),
    ),
    "bot": Command(
        "bot", "play a side in the real MicroRTS, over a socket", ("bot best.war --port 9898",)
    ),
    "export": Command(
        "export",
        "print a tree as a picture, or for BehaviorTree.CPP",
        ("export best.war Evolved --to svg --out tree.svg",),
    ),
    "lsp": Command("lsp", "start the language server, for an editor", ("lsp",)),
    "completion": Command(
        "completion", "print a script that completes commands in a shell", ("completion bash",)
    ),
}


def make_parser(loaded: Container[str]) -> ArgumentParser:
    """Only the `loaded` commands get their arguments, since importing the others takes time."""
    parser = ArgumentParser(
        prog="warc",
        description="Check, play and evolve strategy-game scenarios written in warlang.",
        epilog="examples:\n  warc new urban\n  warc evolve urban.war\n  warc evolve --help",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"warc {VERSION}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        subparser = subparsers.add_parser(
            name,
            help=command.summary,
            description=f"{command.summary[0].upper()}{command.summary[1:]}.",
            epilog="\n  warc ".join(["examples:", *command.examples]),
            formatter_class=RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        if name in loaded:
            module = import_module(f"warlang.cli.{command.module}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run, parser=subparser)
    return parser
