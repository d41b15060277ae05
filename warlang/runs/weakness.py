"""Finds the one drawn value, of a range or a drifting time, under which a result wins least.

Held-out games suggest a few. Fresh games choose among them, and yet others give the figure, so that
the choosing does not bias it. Draws follow from seeds, so games of one kind are picked by seed.
"""

from collections.abc import Iterator

import numpy as np
from attrs import frozen

from warlang.compiler.wording import plural
from warlang.evolution.rounds import Round
from warlang.runs.assessment import Assessor, HeldOut, held_out
from warlang.runtime.evaluation.dealing import choices_of
from warlang.runtime.evaluation.lineup import Variation
from warlang.runtime.program.controller import Node
from warlang.runtime.program.genome import Genomes, encode
from warlang.runtime.worlds.grid.state.drift import TIMES, draw_times
from warlang.runtime.worlds.ranges import Range, Varying, place_of
from warlang.runtime.worlds.setup import Setup

VERBS = {"move": "steps", "attack": "strikes", "harvest": "harvests", "made_in": "is made"}
SUSPECTS = 3
FEW_VALUES = 10  # of a number that has more, only the lowest and the highest fifth are tried
FEWEST_GAMES = 100  # held out, for the search to be worth making
SEEDS_PER_GAME = 40  # to pick from


@frozen
class Weakness:
    condition: str  # such as "Guard strikes in 9 ticks"
    result: HeldOut


def weakness_of(assessor: Assessor, team: Node) -> Weakness | None:
    """None if nothing varies, or if the team wins all of its held-out games or none."""
    task, known = assessor.task, len(assessor.seeds)
    setup, variation = task.model.setup, task.plan.variation
    if known < FEWEST_GAMES or not (variation.drift or variation.draws):
        return None

    def wins(seeds: np.ndarray) -> np.ndarray:
        """By seed, the share of the opponents that it beats."""
        asked = Round(Genomes.of([encode(team)]), task.games(seeds), wants_outcomes=True)
        winners = assessor.scorer.score(asked).outcomes[0]["winner"].reshape(-1, len(seeds))
        return (winners == task.plan.side).mean(axis=0)

    fresh = task.fresh_seeds("weakness", min(known, 1000) * SEEDS_PER_GAME)
    seeds = np.append(np.array(assessor.seeds, np.uint64), fresh)
    won = wins(seeds[:known])
    if won.min() == won.max():
        return None
    # Ranked by how surely they are worse, so that a rare value does not lead by luck.
    suspects = sorted(
        (
            ((won[holds[:known]].mean() - won.mean()) * holds[:known].sum() ** 0.5, text, picked)
            for text, holds in conditions(setup, variation, seeds)
            if holds[:known].any() and len(picked := fresh[holds[known:]][:known]) > 1
        ),
        key=lambda suspect: suspect[0],
    )[:SUSPECTS]
    if not suspects:
        return None
    _, text, picked = min(suspects, key=lambda suspect: wins(suspect[2][::2]).mean())
    asked = Round.of([team], task.games(picked[1::2]))
    fitness, ratio = assessor.scorer.score(asked).scores[["fitness", "wins"]][0].tolist()
    return Weakness(
        text, held_out(len(picked) // 2 * len(task.plan.lineups), fitness, ratio, False)
    )


def conditions(
    setup: Setup, variation: Variation, seeds: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    """Each in words, with the seeds under which it holds."""
    choices = choices_of(setup.ranges, seeds, variation.draws)
    for each in (each for each in setup.ranges if not each.is_chosen):
        for choice, bound, holds in parts(choices[:, each.index], is_ordered(each)):
            yield f"{each.name} is {each.text(choice)}{bound}", holds
    owners = dict.fromkeys((squad.side, squad.type) for squad in setup.squads)
    for side, type in owners if variation.drift else ():
        whose = f"{setup.owners[side]}'s " * ((1 - side, type) in owners) + setup.types[type].name
        for time, stat in enumerate(TIMES):
            stated = setup.types[type].stats.get(stat)
            if stated is None or (stat == "made_in" and not any(t.makes for t in setup.types)):
                continue
            ticks = np.full(len(seeds), stated, np.int64)
            if isinstance(stated, Varying):
                places = place_of(stated.ranges, [choices[:, r.index] for r in stated.ranges])
                ticks[:] = np.array(stated.table)[places]
            draw_times(seeds, float(variation.drift), side, type, time, ticks)
            for value, bound, holds in parts(ticks, True):
                yield f"{whose} {VERBS[stat]} in {plural(value, 'tick')}{bound}", holds


def is_ordered(drawn: Range) -> bool:
    values = list(drawn.values[: drawn.count])
    return isinstance(values[0], int | float) and values == sorted(values)


def parts(values: np.ndarray, is_ordered: bool) -> list[tuple[int, str, np.ndarray]]:
    distinct = np.unique(values).tolist()
    if len(distinct) <= FEW_VALUES or not is_ordered:
        return [(each, "", values == each) for each in distinct[: SEEDS_PER_GAME * FEW_VALUES]]
    low, high = np.quantile(values, [0.2, 0.8], method="nearest").tolist()
    return [(low, " or less", values <= low), (high, " or more", values >= high)]
