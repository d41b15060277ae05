"""`warc bot`"""

from argparse import ArgumentParser, Namespace

from warlang.cli import options
from warlang.cli.output import DONE, note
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
    help = f"put this in charge of it: {options.ENTRANT}"
    parser.add_argument("--control", metavar="NAME", help=help)
    parser.add_argument(
        "--seed",
        type=options.whole_number(0, MAX_SEED),
        default=0,
        metavar="N",
        help="the seed for what a controller draws by chance (default: 0)",
    )
    options.add_set(parser)


def run(arguments: Namespace) -> int:
    from warlang.microrts.bot import Bot
    from warlang.microrts.server import Server

    model = options.scenario_of(arguments).model
    bot = Bot.of(model, arguments.side, arguments.control, arguments.seed)
    with Server(bot, arguments.host, arguments.port, note) as server:
        note("listening on {}:{}".format(*server.server_address))
        server.serve_forever()
    return DONE
