"""`warc bot`"""

from argparse import ArgumentParser, Namespace

from warlang.api.scenario import Scenario
from warlang.cli import options
from warlang.cli.output import DONE, note
from warlang.compiler.frontend import load_model
from warlang.compiler.model import Overrides
from warlang.runtime.evaluation.seeds import MAX_SEED

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 9898


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser)
    parser.add_argument(
        "--port",
        type=options.whole_number(0, 65_535),
        default=DEFAULT_PORT,
        metavar="N",
        help=f"the port to listen on, or 0 for any that is free (default: {DEFAULT_PORT})",
    )
    parser.add_argument(
        "--host",
        default=DEFAULT_HOST,
        help=f"the address to listen on (default: {DEFAULT_HOST}, for this machine alone)",
    )
    parser.add_argument("--side", help="the side to serve (default: the one that evolves)")
    parser.add_argument("--control", metavar="NAME", help="put this controller in charge of it")
    parser.add_argument(
        "--seed",
        type=options.whole_number(0, MAX_SEED),
        default=0,
        metavar="N",
        help="the seed for what a controller draws by chance (default: 0)",
    )
    options.add_set(parser)


def run(arguments: Namespace) -> int:
    from warlang.microrts.player import Bot
    from warlang.microrts.server import Server

    overrides = Overrides(
        options.constants(arguments), control=arguments.control, side=arguments.side
    )
    scenario = Scenario(load_model(arguments.file, overrides))
    bot = Bot(scenario.model, scenario.side_index(arguments.side), arguments.seed)
    with Server(bot, arguments.host, arguments.port, note) as server:
        note("listening on {}:{}".format(*server.server_address))
        server.serve_forever()
    return DONE
