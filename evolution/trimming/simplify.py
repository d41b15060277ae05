"""Drops the parts of a controller that never affect its games, and replays to be sure."""

from collections.abc import Iterator
from itertools import takewhile

import numpy as np
from attrs import evolve

from warlang.evolution.trimming.branches import LISTS
from warlang.evolution.trimming.cuts import Cuts
from warlang.evolution.trimming.tidying import CHAINS, NEGATIONS, flattened, folded
from warlang.runtime.evaluation.evaluator import Evaluator, decision_effort
from warlang.runtime.evaluation.matches import Played
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import Genomes
from warlang.runtime.worlds.scores import FITNESS

# Trials stop at this much work, a few seconds' worth, which is counted alike on every machine.
MOST_EFFORT = 2 * 10**9
EFFORT_PER_NODE = 400
# Where the seed matters, a part goes only if it is idle in so many more games in each lineup.
CHECKING_GAMES = 2_000
SHORT_LIST = 8  # children


class Replay:
    """Tells whether another team ends each game as the first did, with no less fitness."""

    def __init__(self, evaluator: Evaluator, team: Node) -> None:
        self.evaluator, self.team, self.effort = evaluator, team, 0
        self.stages: list[tuple[np.ndarray, Played]] = []

    def add(self, games: np.ndarray) -> None:
        """Most changes show in the first games, which spares the later ones."""
        if len(games):
            self.stages.append((games, self.play(self.team, games)))

    def play(self, team: Node, games: np.ndarray) -> Played:
        genomes, evaluator = Genomes.encoded([team]), self.evaluator
        played = evaluator.play_matches(genomes, games, survivors=True)
        self.effort += int(played.outcomes["decisions"].sum()) * decision_effort(evaluator.setup)
        self.effort += len(genomes.nodes) * EFFORT_PER_NODE
        return played

    def differences(self, team: Node) -> np.ndarray | None:
        """Some games that the team ends in another way, if there are any."""
        for games, before in self.stages:
            if (differs := ends_differently(self.play(team, games), before)).any():
                return games[differs]
        return None

    def confirms(self, team: Node) -> bool:
        return self.differences(team) is None


def ends_differently(after: Played, before: Played) -> np.ndarray:
    now, then = after.outcomes, before.outcomes
    return (
        (after.survivors.view(np.uint8) != before.survivors.view(np.uint8)).any(axis=1)
        | (now["ticks"] != then["ticks"])
        | (now["winner"] != then["winner"])
        | (now["scores"][:, FITNESS] < then["scores"][:, FITNESS])
    )


def simplify(evaluator: Evaluator, team: Node, games: np.ndarray, checks: np.ndarray) -> Node:
    """A smaller team whose games end on the same tick, with the same winner and survivors.

    Each change is tried on `games`. The result must pass `checks` too, which may be many. Both are
    arrays of MATCH.
    """
    replay, check = Replay(evaluator, team), Replay(evaluator, team)
    replay.add(games[:1])
    replay.add(games[1:])
    flat = flattened(team)
    flat = flat if replay.confirms(flat) else team
    effort_of_checks = replay.effort / (2 * len(games)) * len(checks)
    # A rule that these games never drew may be the one that learning finds.
    if effort_of_checks > MOST_EFFORT or any(each.team_learns for each in evaluator.lineups):
        return flat
    check.add(checks)
    while replay.effort + check.effort < 2 * MOST_EFFORT:
        smaller = shrunk(flat, replay)
        if (missed := check.differences(smaller)) is None:
            return smaller
        replay.add(missed[: len(games)])
    return flat


def shrunk(team: Node, replay: Replay) -> Node:
    """With every cut that the replay confirms, for as long as its effort lasts."""

    def adopt(rewritten: Node) -> Node:
        return rewritten if rewritten != team and replay.confirms(rewritten) else team

    while True:
        cuts = Cuts(team := adopt(flattened(team)), stand_ins)
        for smaller in takewhile(lambda _: replay.effort < MOST_EFFORT, cuts):
            if replay.confirms(smaller):
                cuts.team = smaller
        if cuts.team is team:
            return adopt(folded(team))
        team = cuts.team


def stand_ins(node: Node) -> Iterator[Node]:
    # Games seldom reach the end of a long list, and to cut it a child at a time would be slow.
    kept = SHORT_LIST
    while node.production in LISTS and kept < len(node.children):
        yield evolve(node, children=node.children[:kept])
        kept *= 2
    if node.production in (*CHAINS, *NEGATIONS):
        yield from node.children
    elif node.production == Kind.UNTIL:
        yield node.children[1]
    elif node.production == Kind.REPEAT:
        yield Node(Kind.SEQUENCE, 0.0, node.children)
    elif node.production in (Kind.RULE, Kind.FALLBACK):
        priority, test, then = node.children
        if test.production != Kind.ALWAYS:
            yield evolve(node, children=(priority, Node(Kind.ALWAYS), then))
