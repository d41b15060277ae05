"""`warc tournament`"""

from argparse import ArgumentParser, Namespace

from warlang.cli import options, output
from warlang.compiler.limits import MAX_GAMES
from warlang.compiler.wording import plural


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser)
    parser.add_argument("names", nargs="+", metavar="NAME", help=options.ENTRANT)
    parser.add_argument(
        "--games",
        type=options.whole_number(1, MAX_GAMES),
        metavar="N",
        help="for each pair, from each side (default: 100, or 1 if nothing is random)",
    )
    options.add_jitter(parser, "the `evolve` block's")
    options.add_seed(parser)
    options.add_workers(parser)
    options.add_set(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    if len(arguments.names) < 2:
        arguments.parser.error("name at least two controllers")
    tournament = options.scenario_of(arguments).tournament(
        arguments.names,
        games=arguments.games,
        jitter=arguments.jitter,
        seed=arguments.seed,
        workers=arguments.workers,
    )
    standings, pairings = tournament.standings(), tournament.rows()
    if arguments.json:
        for row in standings:
            own = [each for each in pairings if each["name"] == row["name"]]
            about = {"seed": tournament.seed, "jitter": tournament.jitter}
            output.print_json({"file": arguments.file, **row, **about, "pairings": own})
        return output.DONE
    ranked, counted = [row["name"] for row in standings], ("wins", "draws", "losses")
    output.print_table(
        ["rank", "name", "score", "95% interval", *counted, *(f"v {name}" for name in ranked)],
        [
            [
                str(row["rank"]),
                name,
                f"{row['score']:.2f}",
                f"{row['score_low']:.2f} to {row['score_high']:.2f}",
                *(f"{row[key]:,}" for key in counted),
                *("-" if name == r else f"{tournament.score(name, r).share:.2f}" for r in ranked),
            ]
            for name, row in zip(ranked, standings, strict=True)
        ],
    )
    parts = [f"A draw scores half. Each pair played {plural(pairings[0]['games'], 'game')} a side"]
    if standoffs := sum(row["standoff"] for row in pairings) // 2:
        parts.append(f"{plural(standoffs, 'game')} in all ended in a standoff")
    parts += [f"jitter {tournament.jitter}"] * bool(tournament.jitter)
    parts.append("nothing is random" if tournament.seed is None else f"seed {tournament.seed}")
    print("\n" + "; ".join(parts))
    return output.DONE
