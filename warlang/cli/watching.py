"""`--watch` and `--html`, for the commands that show one game."""

from __future__ import annotations

from argparse import Namespace, _ActionsContainer
from typing import TYPE_CHECKING

from warlang.cli import options

if TYPE_CHECKING:
    from warlang.games.recording import Recording


def add_arguments(parser: _ActionsContainer) -> None:
    parser.add_argument("--watch", action="store_true", help="show the game in the terminal")
    parser.add_argument("--view", metavar="SIDE", help="under fog, watch only what this side sees")
    parser.add_argument(
        "--html", type=options.page_path, metavar="OUT", help="write the game as a page"
    )


def check_arguments(arguments: Namespace) -> None:
    if arguments.html and len(arguments.files) > 1:
        arguments.parser.error("--html writes one page, so it takes one file")
    if arguments.view and not arguments.watch:
        arguments.parser.error("--view goes with --watch; a page has a menu for it")
    if arguments.watch and arguments.json:
        arguments.parser.error("--watch and --json cannot share standard output")


def show(recording: Recording, arguments: Namespace) -> None:
    if arguments.html:
        from warlang.report import write_report

        write_report(recording, arguments.html)
    if arguments.watch:
        from warlang.report.terminal.player import watch

        watch(recording, view=arguments.view)
