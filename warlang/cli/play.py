"""`warc play`"""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from threading import Thread

from warlang.cli import options
from warlang.cli.output import DONE, note
from warlang.cli.run import HIGHEST_SEED, summary
from warlang.compiler.model import Overrides
from warlang.grammar.characters import visible


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser, what="a .war file, a run's folder, or a saved game")
    help = "your side (default: the one that faces a run's result or a learner, or else the one "
    parser.add_argument("--side", help=help + "that would evolve)")
    options.add_against(parser, many=False)
    help = f"what your units follow while they have no order: {options.ENTRANT}"
    parser.add_argument("--control", metavar="NAME", help=help)
    help = "the port to listen on, at 127.0.0.1 (default: any that is free)"
    parser.add_argument(
        "--port", type=options.whole_number(0, 65_535), default=0, metavar="N", help=help
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")
    help = "a new folder for the games and the learned weights (default: one under plays/)"
    parser.add_argument("--out", type=Path, metavar="DIR", help=help)
    options.add_seed(parser, HIGHEST_SEED)
    options.add_set(parser)


def run(arguments: Namespace) -> int:
    import webbrowser

    from warlang.api.scenario import Scenario
    from warlang.play.opening import Request, opened
    from warlang.play.saving import Folder
    from warlang.play.server import serve

    overrides, folder = Overrides(options.constants(arguments)), Folder(arguments.out)
    asked = Request(arguments.side, arguments.control, arguments.against, arguments.seed, overrides)
    session = opened(
        Path(arguments.file),
        asked,
        folder,
        lambda path, changes: options.loader(str(path), arguments)(changes),
    )
    scenario = Scenario(session.model)
    side = scenario.sides[session.side]
    session.on_end = lambda ending: print(
        f"game {session.number}: {summary(scenario, ending.result)}", flush=True
    )

    def announce(address: str) -> None:
        note(f"You command {side} at {address} (Ctrl-C ends it)")
        # With no terminal, a script has started it. Some browsers return only when they close.
        if sys.stderr.isatty() and not arguments.no_browser:
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    try:
        serve(session, arguments.port, announce)
    finally:
        if folder.path and folder.path.is_dir():
            note(visible(f"The games are in {folder.path}."))
        if session.learned_file:
            command = shlex.join(["warc", "play", str(session.learned_file), "--side", side])
            note(visible(f"To go on against what the opponent has learned: {command}"))
    return DONE
