"""What an evaluator is asked to play, and what it answers."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen

from warlang.runtime.evaluation.lineup import EXACT, Variation
from warlang.runtime.worlds.scores import SCORES

# One game. A lineup's controllers are fixed, or else members of `team` on `side` and of `rival` on
# the other side.
MATCH = np.dtype(
    [
        ("lineup", np.int32),  # among the evaluator's
        ("side", np.int32),
        ("team", np.int32),  # among the genomes; `size` measures this one
        ("rival", np.int32),
        ("seed", np.uint64),
        # As in a `Variation`
        ("jitter", np.int32),
        ("draws", np.int32),
        ("drift", np.float64),
    ]
)

OUTCOME = np.dtype(
    [
        ("ticks", np.int32),
        ("winner", np.int32),
        ("reason", np.int32),  # a `Reason`
        ("win_line", np.int32),  # the line that ended the game, or NO_LINE
        ("decisions", np.int64),
        ("stock", np.int64, (2,)),
        ("scores", np.float64, (SCORES,)),
    ]
)


@frozen(eq=False)
class Played:
    outcomes: np.ndarray  # OUTCOME, in the shape of the matches
    survivors: np.ndarray  # SURVIVOR, with one more axis for units; it is empty unless asked for


def vary(matches: np.ndarray, variation: Variation) -> None:
    matches["jitter"], matches["drift"] = variation.jitter, variation.drift
    matches["draws"] = variation.draws


def every_match(
    lineups: Sequence[int],
    teams: int,
    seeds: Sequence[int] | np.ndarray,
    variation: Variation = EXACT,
) -> np.ndarray:
    """MATCH[lineup, team, seed], where each team fills the lineup's places on both sides."""
    matches = np.zeros((len(lineups), teams, len(seeds)), MATCH)
    matches["lineup"] = np.array(lineups)[:, None, None]
    matches["team"] = matches["rival"] = np.arange(teams)[:, None]
    matches["seed"] = np.asarray(seeds, np.uint64)
    vary(matches, variation)
    return matches
