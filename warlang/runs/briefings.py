"""Games of an evolved team to brief it from."""

import numpy as np
from attrs import evolve

from warlang.briefing.briefing import Briefing
from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.model import Model
from warlang.games.playing import Entries, Pairings, Schedule, file_opponents
from warlang.games.results import Results
from warlang.games.seeds import Game, series_of
from warlang.runs.findings import weakest_sentence
from warlang.runs.weakness import Weakness
from warlang.runtime.program.controller import Node
from warlang.runtime.program.genome import Genomes

MOST_GAMES, UNTESTED_GAMES = 2_000, 100  # against each opponent


def results_of(model: Model, team: Node, first: Game, count: int, workers: int | None) -> Results:
    """Against the opponents that a search meets, in its first scenario."""
    plan = plan_of(model)
    own, opponents = plan.lineups[:1], file_opponents(model, plan.side, tested=False)
    entries = Entries(["Evolved"], Genomes.encoded([team]), own, np.zeros(1, np.int64))
    schedule = Schedule(Pairings(model, plan.side, own, opponents, workers), entries, first, count)
    with schedule.pairings.evaluator:
        return Results.of(
            evolve(schedule, count=count if schedule.is_random else 1), survivors=False
        )


def briefing_of(
    name: str, model: Model, team: Node, seed: int, weakest: Weakness | None, workers: int | None
) -> Briefing:
    """From the held-out games of the run with this seed."""
    first = series_of(model, seed, None, is_held_out=True)
    count = min(plan_of(model).test_games or UNTESTED_GAMES, MOST_GAMES)
    results = results_of(model, team, first, count, workers)
    return Briefing(name, results, weakest_sentence(weakest) if weakest else None)
