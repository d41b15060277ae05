"""Weakens a team until it wins the share of games that `aim` asks for.

It keeps its whole tactic, and is only slower: at each decision it may let one step go by. That
chance is the same all through every game, so no game is thrown.
"""

from math import sqrt

from attrs import evolve

from warlang.compiler.genetics.writer import rule_names
from warlang.compiler.productions import PRIORITY
from warlang.evolution.rounds import Asking, Round
from warlang.evolution.task import Task
from warlang.evolution.trimming.branches import BUILT_IN
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.program.genome import prefix_order

HESITATES = (" hesitates",)  # the comment on such a branch
STAGES = (64, 256, 1_024, 4_096)  # games, after each of which a chance may be given up
HURRIED_STAGES = (64,)
SURE = 3  # standard errors
CLOSE_ENOUGH = 0.008
FINEST = 10_000  # parts of the chance


def hesitant(task: Task, team: Node, chance: float) -> Node:
    assert task.plan.hesitation is not None
    draw, pause = task.plan.hesitation.children

    def drawing(chance: float) -> Node:
        return evolve(draw, children=(evolve(draw.children[0], value=round(chance, 4)),))

    def controller(root: Node) -> Node:
        if root.production != Kind.RULES:
            branch = Node(Kind.SEQUENCE, children=(drawing(chance), pause), comment=HESITATES)
            body = root.children[0]
            body = resumed(task, body, branch) if root.production == Kind.TREE else body
            return evolve(root, children=(preceded(body, branch, root.production == Kind.TREE),))
        named = zip(root.children, rule_names(task.model, root), strict=True)
        rules = [evolve(rule, label=name) for rule, name in named]
        if task.plan.lineups[0].team_learns:
            # A rule of its own would be in only some scripts, so each rule may be overlooked.
            return evolve(
                root, children=tuple(guarded(each, drawing(1 - chance)) for each in rules)
            )
        top = max((each.children[0].value for each in rules), default=0)
        parts = Node(PRIORITY, top + 1), drawing(chance), Node(Kind.THEN, children=(pause,))
        first = Node(Kind.RULE, children=parts, label="hesitate", comment=HESITATES)
        return evolve(root, children=(first, *rules))

    return evolve(team, children=tuple(map(controller, team.children))) if chance else team


def preceded(node: Node, branch: Node, is_resuming: bool = True) -> Node:
    first = node.children[0] if node.production == Kind.SEQUENCE else node
    if is_resuming and first.production in (Kind.UNTIL, Kind.REPEAT):
        return node  # What is in it hesitates for itself.
    others = node.children if node.production == Kind.SELECTOR else (node,)
    return Node(Kind.SELECTOR, children=(branch, *others))


def resumed(task: Task, node: Node, branch: Node) -> Node:
    """With the branch wherever a tree takes up its place again, and does not pass its root."""
    if node.production not in BUILT_IN:
        return node
    children, has_acted = [], False
    for index, child in enumerate(node.children):
        parts = (task.model.productions[each.production].kind for each in prefix_order(child))
        acts, changed = Kind.ACTION in parts, resumed(task, child, branch)
        is_later = node.production == Kind.REPEAT or (
            node.production == Kind.SEQUENCE and has_acted
        )
        is_resumed = (is_later and acts) or (node.production, index) == (Kind.UNTIL, 1)
        children.append(preceded(changed, branch) if is_resumed else changed)
        has_acted |= acts
    return evolve(node, children=tuple(children))


def guarded(rule: Node, guard: Node) -> Node:
    priority, test, then = rule.children
    terms = test.children if test.production == Kind.AND else (test,)
    both = guard if test.production == Kind.ALWAYS else Node(Kind.AND, children=(*terms, guard))
    return evolve(rule, children=(priority, both, then))


def chance_for_aim(task: Task, team: Node, is_hurried: bool) -> Asking[float]:
    """By bisection. It is 0 if the team wins too little as it is, and 1 if too much even then."""
    stages, aim = HURRIED_STAGES if is_hurried else STAGES, task.plan.aim
    assert aim is not None
    games = task.games_by_seed(task.fresh_seeds("aiming", -(-stages[-1] // len(task.plan.lineups))))
    misses: dict[int, float] = {}

    def is_hit(parts: int) -> Asking[bool]:
        weaker, wins, played = hesitant(task, team, parts / FINEST), 0.0, 0
        for stage in stages:
            scored = yield Round.of([weaker], games[played:stage])
            wins, played = wins + scored.scores["wins"][0] * (stage - played), stage
            misses[parts] = wins / played - aim
            if abs(misses[parts]) > SURE * sqrt(aim * (1 - aim) / played):
                break
        return played == stages[-1] and abs(misses[parts]) <= CLOSE_ENOUGH

    low, high = 0, FINEST
    if (yield from is_hit(low)) or misses[low] < 0:
        return 0.0
    while high - low > 1:
        middle = roundest_between(low, high)
        if (yield from is_hit(middle)):
            return middle / FINEST
        low, high = (middle, high) if misses[middle] > 0 else (low, middle)
    if high not in misses:
        yield from is_hit(high)
    return min(low, high, key=lambda parts: abs(misses[parts])) / FINEST


def roundest_between(low: int, high: int) -> int:
    """Near their middle, and with few digits, for people to read."""
    rounded = (round((low + high) // 2, -digits) for digits in (3, 2, 1, 0))
    return next(each for each in rounded if low < each < high)
