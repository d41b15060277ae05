"""`warc tournament`"""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from warlang.cli import options, output
from warlang.compiler.limits import MAX_GAMES
from warlang.compiler.wording import plural

if TYPE_CHECKING:
    from warlang.games.tournament import Tournament


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser)
    parser.add_argument(
        "names", nargs="+", action=options.Wildcards, metavar="NAME", help=options.ENTRANT
    )
    help = "for each pair, from each side (default: 100, or 1 if nothing is random)"
    options.add_count(parser, "--games", MAX_GAMES, help)
    help = "rank them for this side alone, against the other side's own controllers"
    parser.add_argument("--side", help=help)
    options.add_jitter(parser, "the `evolve` block's")
    options.add_playing(parser)


def run(arguments: Namespace) -> int:
    if len(arguments.names) < 2:
        arguments.parser.error("name at least two controllers")
    tournament = options.scenario_of(arguments).tournament(
        arguments.names,
        side=arguments.side,
        games=arguments.games,
        jitter=arguments.jitter,
        seed=arguments.seed,
        workers=arguments.workers,
    )
    pairings = tournament.rows()
    if arguments.json:
        about = {"seed": tournament.seed, "jitter": tournament.jitter}
        for row in tournament.standings():
            own = [
                each
                for each in pairings
                if each["name"] == row["name"] and row["side"] in (None, each["side"])
            ]
            output.print_json({"file": arguments.file, **row, **about, "pairings": own})
        return output.DONE
    for side in tournament.sides if tournament.by_side else [None]:
        print_ranking(tournament, side)
    games = plural(pairings[0]["games"], "game") + " a side" * (not tournament.by_side)
    parts = [f"A draw scores half. Each pair played {games}"]
    if standoffs := sum(row["standoff"] for row in pairings) // 2:
        parts.append(f"{plural(standoffs, 'game')} in all ended in a standoff")
    parts += [f"jitter {tournament.jitter}"] * bool(tournament.jitter)
    parts.append("nothing is random" if tournament.seed is None else f"seed {tournament.seed}")
    print("; ".join(parts))
    if tournament.by_side:
        print(
            "Each side is ranked apart, with the file's own controllers among those that play it."
        )
    return output.DONE


def print_ranking(tournament: "Tournament", side: str | None) -> None:
    other = next(each for each in tournament.sides if each != side) if side else None
    opponents = [row["name"] for row in tournament.ranking(other)]
    counted = "wins", "draws", "losses"

    def score(name: str, against: str) -> str:
        has_played = side or name != against
        return f"{tournament.score(name, against, side=side).share:.2f}" if has_played else "-"

    headings = ["rank", f"as {side}" if side else "name", "score", "95% interval", *counted]
    output.print_table(
        [*headings, *(f"v {name}" for name in opponents)],
        [
            [
                str(row["rank"]),
                row["name"],
                f"{row['score']:.2f}",
                f"{row['score_low']:.2f} to {row['score_high']:.2f}",
                *(f"{row[key]:,}" for key in counted),
                *(score(row["name"], against) for against in opponents),
            ]
            for row in tournament.ranking(side)
        ],
    )
    print()
