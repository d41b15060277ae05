"""Which games a run's page offers, and the files that they are played from."""

from collections.abc import Mapping, Sequence
from operator import attrgetter
from pathlib import PurePosixPath

from attrs import frozen

from warlang.api.scenario import Scenario
from warlang.briefing.briefing import Briefing
from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.games.controllers import controllers_of
from warlang.games.recording import MOST_EVENTS_SHOWN
from warlang.games.results import Result
from warlang.games.seeds import series_of
from warlang.report.pages.briefing_cards import cards_of
from warlang.report.pages.template import Card, Link, Replay, Replays
from warlang.report.replay.data import MOST_NODES_SHOWN, Origin, game_data, packed, scene_data
from warlang.runs.assessment import Comparison
from warlang.runs.findings import annotated
from warlang.runs.names import BEST, SCRIPT, WINNER
from warlang.runs.results import controller_files
from warlang.runs.rule_report import without_team_learning
from warlang.runs.run import Run
from warlang.runs.tactics import Tactics
from warlang.runtime.program.controller import Node

# The result's games share so many events and nodes, and so do the tactics'. That bounds both the
# size of a page and the time to write it.
SHARED_EVENTS, SHARED_NODES = 2_400_000, 160_000
MOST_GAMES_SEARCHED = 2_000  # of the held-out ones against an opponent, for games to offer
MOST_OPPONENTS = 40  # the hardest
FEW_OPPONENTS = 8  # against whom two games of each kind are offered, and not one


@frozen
class Offer:
    group: str
    title: str
    file: str  # in the run's folder
    team: Node
    seed: int
    against: str | None = None


@frozen
class RunReplays:
    replays: Replays
    held_out: Mapping[str, list[Link]]  # by opponent, the first game of each kind
    tactics: Mapping[int, Link]  # by elite
    choices: Sequence[Link]  # for each alternative
    cards: Sequence[Card]  # of the result, or of each plan


def replays_of(run: Run, tactics: Tactics) -> RunReplays:
    scenario, team = Scenario(run.model), annotated(run)
    offers, held_out = list[Offer](), {}
    comparisons = run.scenarios[0].comparisons if run.scenarios else run.comparisons
    hardest = sorted(comparisons, key=attrgetter("evolved.win_ratio"))[:MOST_OPPONENTS]
    for comparison in (each for each in comparisons if each in hardest):
        against, links = comparison.opponent, dict[str, Link]()
        for verdict, number, result in sample_games(run, scenario, comparison):
            game = "the only game" if comparison.evolved.is_exact else f"held-out game {number}"
            title = f"{verdict.capitalize()}: {game} against {against}"
            links.setdefault(verdict, Link(len(offers), verdict))
            seed = run.seed if result.seed is None else result.seed
            offers.append(Offer("The result", title, BEST, team, seed, against=against))
        held_out[against] = list(links.values())
    training = series_of(run.model, run.seed, None, is_held_out=False).seed
    if training != run.seed or not offers:
        title = "The game as stated" if training != run.seed else "A training game"
        offers.append(Offer("The result", title, BEST, team, run.seed))
    if winner := run.fittest_winner:
        group, title = "The fittest winner in training", "A training game of the fittest winner"
        offers.append(Offer(group, title, WINNER, winner.team, training))
    games = [replay_of(run, scenario, each, len(offers)) for each in offers]
    if run.rules and run.rules.script:
        title = "A game of the fixed script"
        offers.append(Offer("With no learning", title, SCRIPT, run.rules.script, run.seed))
        fixed = Scenario(without_team_learning(run.model))
        games.append(replay_of(run, fixed, offers[-1], len(offers)))

    tactic_links, group = {}, "Other tactics, with their figures in training"
    for elite, tactic in tactics.by_elite.items():
        title = f"{PurePosixPath(tactic.file).stem}: {tactic.figures}"
        tactic_links[elite] = Link(len(games), title)
        offers.append(Offer(group, title, tactic.file, tactic.team, training))
        games.append(replay_of(run, scenario, offers[-1], len(tactics.by_elite)))
    alternatives, choice_links = run.alternatives.listed if run.alternatives else (), []
    for each in alternatives:
        title = f"{PurePosixPath(each.file).stem}: {each.text}"
        choice_links.append(Link(len(games), title))
        offers.append(Offer("Other values", title, each.file, each.team, training))
        games.append(replay_of(run, scenario, offers[-1], len(alternatives)))
    teams = {each.briefing: (each.file, each.team) for each in run.plans or ()}
    teams = teams or {run.briefing: (BEST, team)}

    def offer(briefing: Briefing, game: int, title: str) -> int:
        result = briefing.results[game]
        seed = run.seed if result.seed is None else result.seed
        offers.append(Offer("Briefed games", title, *teams[briefing], seed, result.against))
        games.append(replay_of(run, scenario, offers[-1], 4 * len(teams)))
        return len(games) - 1

    cards = cards_of(list(teams), offer)
    setup, texts = run.model.setup, controller_files(run)
    files = {each.file: texts[each.file] for each in offers}
    replays = Replays(setup, packed(scene_data(setup)), games, packed(files))
    return RunReplays(replays, held_out, tactic_links, choice_links, cards)


def sample_games(run: Run, scenario: Scenario, row: Comparison) -> list[tuple[str, int, Result]]:
    """The first few held-out games that ended in each way, the commonest way first.

    Each comes with its verdict, and its number from 1.
    """
    count = 1 if row.evolved.is_exact else min(row.evolved.games, MOST_GAMES_SEARCHED)
    scenario = scenario.choosing_as(run.team)
    team = controllers_of(scenario.model, run.team) or None
    results = scenario.play_games(
        count, controller=team, against=row.opponent, seed=run.seed, workers=1
    )
    verdicts = {scenario.sides[results.side]: "won", None: "drawn"}
    kinds: dict[str, list[tuple[str, int, Result]]] = {}
    for number, result in enumerate(results, start=1):
        verdict = verdicts.get(result.winner, "lost")
        kinds.setdefault(verdict, []).append((verdict, number, result))
    commonest_first = sorted(kinds.values(), key=len, reverse=True)
    most = 2 if len(run.comparisons) <= FEW_OPPONENTS else 1
    return [game for kind in commonest_first for game in kind[:most]]


def replay_of(run: Run, scenario: Scenario, offer: Offer, sharing: int) -> Replay:
    recording = scenario.record(
        seed=offer.seed,
        team=offer.team,
        against=offer.against,
        most_events=min(SHARED_EVENTS // sharing, MOST_EVENTS_SHOWN),
    )
    seed, worths = recording.result.seed, run.worths if offer.file == BEST else ()
    command = f"warc run {offer.file}" + f" --seed {seed}" * (seed is not None)
    team = controllers_of(run.model, offer.team)
    origin = Origin(plan_of(run.model).side, team, worths, offer.file, command)
    most_nodes = min(SHARED_NODES // sharing, MOST_NODES_SHOWN)
    return Replay(offer.group, offer.title, packed(game_data(recording, origin, most_nodes)))
