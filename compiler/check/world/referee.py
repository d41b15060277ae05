"""Checks what the referee sees to: how a game ends, who waits in a clash, and the scores."""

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

POLICIES = {policy.name.lower(): policy for policy in Clash}


@frozen
class Referee:
    """A part that has a mistake takes its default."""

    limit: float
    clash: Clash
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
    return Referee(time_limit(scope), clash_policy(scope), has_fog(scope), wins, conditions)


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


def clash_policy(scope: Scope) -> Clash:
    node = scope.only(scope.names.all(syntax.Clash), "`clash`")
    if node and not scope.world.has_map:
        scope.error(node, errors.NotInWorld(scope.world.name, "cells to clash over"))
    elif node and scope.choose(node.policy, "policy", list(POLICIES)):
        return POLICIES[node.policy.text]
    return Clash.BOTH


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
