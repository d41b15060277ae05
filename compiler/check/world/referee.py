"""Checks what the referee sees to: how a game ends, the rules of play, and the scores."""

from collections.abc import Mapping

from attrs import frozen

from warlang.compiler.check import errors
from warlang.compiler.check.names import NameKind
from warlang.compiler.check.scope import Scope, Viewer
from warlang.compiler.check.terms import constants
from warlang.compiler.check.terms.operators import number, typed
from warlang.compiler.limits import MAX_TIME
from warlang.compiler.terms import Term
from warlang.grammar import syntax
from warlang.runtime.worlds.setup import MAX_WIN_LINES, Clash, WinLine
from warlang.runtime.worlds.types import Sort

# The choices of each rule of play. The first is the default, as in MicroRTS.
POLICIES = {
    "clash": [each.name.lower() for each in Clash],
    "hit": ["cell", "target"],
    "fire": ["indirect", "direct"],
    "traffic": ["detour", "queue"],
}


@frozen
class Referee:
    """A part that has a mistake takes its default."""

    limit: float
    policies: Mapping[str, str]
    fog: bool
    wins: tuple[WinLine, ...]
    conditions: tuple[Term, ...]  # of the wins


def check_referee(scope: Scope) -> Referee:
    nodes = scope.names.all(syntax.Win)
    if len(nodes) > MAX_WIN_LINES:
        scope.error(nodes[MAX_WIN_LINES], errors.TooMany(MAX_WIN_LINES, "`win` lines"))
    conditions = tuple(
        typed(scope.seen_by(Viewer.REFEREE), node.condition, Sort.BOOL, "`win`") for node in nodes
    )
    wins = tuple(win_line(scope, node) for node in nodes)
    return Referee(time_limit(scope), policies_of(scope), has_fog(scope), wins, conditions)


def win_line(scope: Scope, node: syntax.Win) -> WinLine:
    side = scope.find(node.side, NameKind.SIDE)
    time = scope.world.time
    hold = constants.varying_whole(scope, node.hold, "for", 0, MAX_TIME, time) if node.hold else 0
    return WinLine(side.index if side else 0, 0 if hold is None else hold)


def time_limit(scope: Scope) -> float:
    node = scope.only(scope.names.all(syntax.Limit), "`limit`")
    limit = node and constants.varying_whole(
        scope, node.value, "limit", 1, MAX_TIME, scope.world.time
    )
    return limit or scope.world.default_limit


def policies_of(scope: Scope) -> dict[str, str]:
    found = {keyword: choices[0] for keyword, choices in POLICIES.items()}
    for keyword, choices in POLICIES.items():
        lines = [each for each in scope.names.all(syntax.Policy) if each.keyword == keyword]
        node = scope.only(lines, f"`{keyword}`")
        if node and not scope.world.has_map:
            lacked = "cells to clash over" if keyword == "clash" else f"`{keyword}` rule"
            scope.error(node, errors.NotInWorld(scope.world.name, lacked))
        elif node and scope.choose(node.choice, "policy", choices):
            found[keyword] = node.choice.text
    return found


def has_fog(scope: Scope) -> bool:
    node = scope.only(scope.names.all(syntax.Fog), "`fog`")
    if node and not scope.world.has_map:
        scope.error(
            node, errors.NotInWorld(scope.world.name, "fog", "its sensors hide enemies already")
        )
    return node is not None


def score(scope: Scope, node: syntax.Expr, viewer: Viewer, user: str) -> Term:
    """A number of any dimension. To the referee, a condition counts as 0 or 1."""
    return number(scope.seen_by(viewer), node, user)
