"""What `method eds` did to each rule, how each fares in held-out games, and the fixed script."""

import textwrap
from collections.abc import Iterator, Sequence
from enum import StrEnum

import numpy as np
from attrs import evolve, frozen

from warlang.compiler.genetics.writer import rule_names
from warlang.compiler.model import Model
from warlang.evolution.methods.eds.conclusion import Revision
from warlang.evolution.methods.eds.episodes import assignments_of, episode_round
from warlang.evolution.methods.eds.trials import fixed_lineups, without_learning
from warlang.evolution.rules.lineage import Lineage
from warlang.evolution.trimming.trials import Gain
from warlang.runs.assessment import Assessor, HeldOut
from warlang.runtime.program.controller import Kind, Node

COMMENT_WIDTH = 98
GAMES_WITHOUT_TEST = 100  # where the `evolve` block says `test 0`


class Change(StrEnum):
    KEPT = "kept"
    CHANGED = "changed"
    ADDED = "added"
    DROPPED = "dropped"


@frozen
class RuleRow:
    member: str
    rule: str
    change: Change
    ancestor: str | None = None  # of a changed rule
    fired: float | None = None  # the share of held-out games in which it gave an order
    win_ratio: float | None = None  # in those games
    reason: str | None = None  # why it was dropped
    cost: float | None = None  # the fitness that a dropped rule lost in the review's games


@frozen
class RuleReport:
    rows: tuple[RuleRow, ...]
    games: int  # held-out ones
    script: Node | None  # a team of fixed scripts
    script_test: HeldOut | None


def rule_report(result: Revision, assessor: Assessor) -> RuleReport:
    task = assessor.task
    assessor = assessor if assessor.seeds else Assessor(task, GAMES_WITHOUT_TEST)
    plan, seeds = task.plan, np.array(assessor.seeds, np.uint64)
    # An episode of one encounter is the held-out game of its seed, with a note of what fired.
    (played,) = assessor.scorer.score(episode_round(task, [result.team], seeds, 1)).episodes
    wins = np.concatenate([each.winners[:, 0] == plan.side for each in played])
    rows: list[RuleRow] = []
    for number, (member, base) in enumerate(zip(plan.members, result.team.children, strict=True)):
        fired = np.zeros((len(plan.lineups), len(seeds), len(base.children)), bool)
        for place, (lineup, episodes) in enumerate(zip(plan.lineups, played, strict=True)):
            for index in assignments_of(lineup, number):
                fired[place] |= episodes.fired(index)
        lineage = result.lineages[number]
        columns = base.children, rule_names(task.model, base), np.concatenate(fired).T
        for rule, name, games in zip(*columns, strict=True):
            row = RuleRow(member.name, name, *change_of(lineage, rule), fired=float(games.mean()))
            rows.append(evolve(row, win_ratio=float(wins[games].mean()) if games.any() else None))
        for rule in dropped(lineage, base.children):
            gain = result.refused.get((number, evolve(rule, value=0.0)))
            reason = reason_for_dropping(lineage, rule, base.children, gain, result.is_bred)
            cost = -gain.mean if gain and gain.harms else None
            rows.append(
                RuleRow(member.name, str(rule.label), Change.DROPPED, reason=reason, cost=cost)
            )
    fixed = [task.evaluator.lineups[each] for each in fixed_lineups(task)]
    tested = assessor.play([result.script], fixed, len(seeds))[0] if result.script else None
    return RuleReport(tuple(rows), len(wins), result.script, tested)


def change_of(lineage: Lineage, rule: Node) -> tuple[Change, str | None]:
    if lineage.original_of(rule):
        return Change.KEPT, None
    ancestor = lineage.ancestor_of(rule)
    return (Change.CHANGED, ancestor.label) if ancestor else (Change.ADDED, None)


def dropped(lineage: Lineage, rules: Sequence[Node]) -> list[Node]:
    """The starting rules that were neither kept nor changed."""
    ancestors = [lineage.ancestor_of(rule) for rule in rules]
    return [each for each in lineage.originals if not any(each is other for other in ancestors)]


def reason_for_dropping(
    lineage: Lineage, rule: Node, kept: Sequence[Node], gain: Gain | None, is_bred: bool
) -> str:
    meanings = lineage.meanings
    if gain and gain.harms:
        return "does harm"
    if any(meanings.are_alike(rule, each) for each in kept):
        return "repeats another"
    if not meanings.of(rule).can_fire or rule.production == Kind.FALLBACK:
        return "cannot fire"
    return "died out" if is_bred else "adds nothing"


def without_team_learning(model: Model) -> Model:
    """In which a team is of fixed scripts."""
    assert model.plan is not None
    lineups = tuple(map(without_learning, model.plan.lineups))
    return evolve(model, plan=evolve(model.plan, lineups=lineups))


def report_lines(report: RuleReport) -> Iterator[str]:
    yield (
        f"`fires` is the share of {report.games:,} held-out games in which a rule gave an order, "
        "and `wins` is of those."
    )
    for member in dict.fromkeys(row.member for row in report.rows):
        rows = [row for row in report.rows if row.member == member]
        yield f"          fires  wins  rule of {member}"
        yield from (row_line(row) for row in rows if row.change is not Change.DROPPED)
        for reason in dict.fromkeys(row.reason for row in rows if row.reason):
            names = [
                row.rule + (f"\N{NO-BREAK SPACE}(-{row.cost:.2g})" if row.cost else "")
                for row in rows
                if row.reason == reason
            ]
            measure = ", by so much fitness" * (reason == "does harm")
            text = f"  dropped, as each {reason}{measure}: {', '.join(names)}"
            lines = textwrap.wrap(text, COMMENT_WIDTH, subsequent_indent=" " * 4)
            yield from (line.replace("\N{NO-BREAK SPACE}", " ") for line in lines)


def row_line(row: RuleRow) -> str:
    fired = "<0.01" if row.fired and row.fired < 0.005 else f"{row.fired:.2f}"
    wins = "-" if row.win_ratio is None else f"{row.win_ratio:.2f}"
    origin = f", from {row.ancestor}" if row.ancestor else ""
    return f"  {row.change:7} {fired:>5}  {wins:>4}  {row.rule}{origin}"
