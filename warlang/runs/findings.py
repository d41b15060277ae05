"""Words what a run found, for `best.war` and the terminal. Each figure names its games."""

from attrs import evolve, field, frozen

from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.model import Model
from warlang.compiler.wording import plural
from warlang.evolution.trimming.branches import counted_size, node_at, replaced
from warlang.grammar.characters import visible
from warlang.runs.assessment import Comparison, HeldOut, Worth
from warlang.runs.choices import WINNING, Alternatives
from warlang.runs.difficulty import Hesitation, miss
from warlang.runs.names import SCRIPT
from warlang.runs.rule_report import RuleReport
from warlang.runs.scenarios import Showing
from warlang.runs.standings import Standings
from warlang.runs.weakness import Weakness
from warlang.runtime.evaluation.lineup import EXACT
from warlang.runtime.program.controller import Node
from warlang.runtime.worlds.ranges import Value

TELLING_DROP = 0.02  # in the win ratio; with less, a branch's worth shows better in fitness


@frozen
class Shortfall:
    """A result that wins less than the file's own controller, or as much and is less fit."""

    win_ratio: float
    fitness: float
    own_win_ratio: float
    own_fitness: float


@frozen(eq=False)
class Figures:
    """The part of a `Run` that says how good its result is."""

    model: Model = field(repr=False)
    seeds: tuple[int, ...] = field(repr=False)  # of its training games
    team: Node = field(repr=False)
    fitness: float  # like the ratios, a mean over those games
    win_ratio: float
    loss_ratio: float
    winner: str | None  # of the game as stated, against the first opponent
    test: HeldOut | None  # against the opponents that the search met
    comparisons: tuple[Comparison, ...] = field(repr=False)  # for each opponent
    worths: tuple[Worth, ...] = field(repr=False)  # of each branch
    weakest: Weakness | None = field(repr=False)
    rules: RuleReport | None = field(repr=False)  # under `method eds`
    league: Standings | None = field(repr=False)  # `against self`
    scenarios: tuple[Showing, ...] = field(
        default=(), kw_only=True, repr=False
    )  # if it has several
    alternatives: Alternatives | None = field(default=None, kw_only=True, repr=False)  # `choose`
    hesitation: Hesitation | None = field(default=None, kw_only=True, repr=False)  # for an `aim`
    is_own: bool = field(default=False, kw_only=True)  # the file's own controller is the result
    shortfall: Shortfall | None = field(default=None, kw_only=True, repr=False)

    @property
    def caution(self) -> str | None:
        """What a reader must be told before all else."""
        if (plan := plan_of(self.model)).aim:
            wins = self.test.win_ratio if self.test else self.win_ratio
            return miss(plan.aim, wins, self.hesitation, bool(plan.members))
        if self.is_own:
            return "This is the file's own controller: the search found nothing better."
        if not (both := self.shortfall):
            return None
        figures = f"it wins {both.win_ratio:.3g} against {both.own_win_ratio:.3g}"
        if both.win_ratio == both.own_win_ratio:
            figures = f"its fitness is {both.fitness:.6g} against {both.own_fitness:.6g}"
        elif both.fitness > both.own_fitness:
            figures += ", though the `fitness` rates it higher"
        return f"This is worse than the file's own controller: {figures}."

    @property
    def chosen(self) -> dict[str, Value]:
        """The values of the constants of `choose`, by name."""
        choosing = plan_of(self.model).choosing
        return choosing.values(self.team.value) if choosing else {}

    @property
    def nodes(self) -> int:
        """Of all the evolved controllers, with repeats written out and without arguments."""
        return counted_size(self.team)


def annotated(run: Figures) -> Node:
    """The team, with a comment on each branch that was weighed."""
    team = run.team
    for worth in run.worths:
        figure = f"{worth.without.win_ratio:.2f}"
        if run.test and run.test.win_ratio - worth.without.win_ratio < TELLING_DROP:
            figure += f", fitness {worth.without.fitness:.3g}"
        branch = node_at(team, worth.path)
        comment = (*branch.comment, f" without it: {figure}")
        team = replaced(team, worth.path, evolve(branch, comment=comment))
    return team


def findings(run: Figures) -> list[str]:
    lines = [*map(visible, run.model.notes), *map(showing, run.scenarios)]
    if not run.scenarios or len(run.comparisons) > 1:
        lines += [comparison(run, each) for each in run.comparisons]
    if run.hesitation:
        lines.append(hesitancy(run, run.hesitation))
    if run.alternatives and run.alternatives.cost_name:
        lines += trade_off(run.alternatives)
    if run.weakest:
        lines.append(weakest_sentence(run.weakest))
    if run.worths:
        games = run.worths[0].without.games
        lines.append(
            f"`without it` is the win ratio without that branch, in {games:,} held-out games."
        )
    if run.rules and run.rules.script and run.rules.script_test:
        count = plural(sum(len(each.children) for each in run.rules.script.children), "rule")
        lines.append(
            f"The fixed script of {count}, in {SCRIPT}, wins {ratio(run.rules.script_test)} of the "
            "held-out games."
        )
    if run.test and not run.test.is_exact:
        lines.append(f"Held-out fitness {run.test.fitness:.6g}. {stated_game(run)}".rstrip())
    if run.league and (shares := run.league.later_against_earlier()):
        lines.append(
            f"In training games among the league's {sum(run.league.is_champion)} champions, the "
            f"later one wins {shares[0]:.2f} and loses {shares[1]:.2f}."
        )
    return [*lines, training(run)]


def weakest_sentence(weakest: Weakness) -> str:
    figure, fresh = ratio(weakest.result), plural(weakest.result.games, "fresh game")
    return f"Weakest: it wins {figure} when {weakest.condition}, in {fresh}."


def showing(row: Showing) -> str:
    place = f"In {row.name}" + ("" if row.is_trained else ", which the search never met")
    wins = f"{ratio(row.evolved)} of {row.evolved.games:,} held-out games"
    wins = f"{row.evolved.win_ratio:.2f} of the exact games" if row.evolved.is_exact else wins
    return f"{place}: wins {wins}; the file's controller wins {row.own.win_ratio:.2f}."


def hesitancy(run: Figures, hesitation: Hesitation) -> str:
    plan = plan_of(run.model)
    what = "overlooks each rule" if plan.lineups[0].team_learns else "hesitates"
    text = f"To win {plan.aim:g}, it {what} at {100 * hesitation.chance:g}% of its decisions."
    strongest = hesitation.unhindered
    return f"{text} With none it wins {strongest.win_ratio:.2f}." if strongest else text


def trade_off(found: Alternatives) -> list[str]:
    cost = next(each.cost for each in found.listed if each.is_result)
    steps = ", ".join(f"{each.result.win_ratio:.2f} at {each.cost:g}" for each in found.listed)
    lines = [f"It costs {cost:g}. The best for each cost wins {steps}."]
    if cheapest := found.cheapest:
        lines.append(
            f"The cheapest that wins {WINNING:g} in training is {cheapest.text}, in "
            f"{cheapest.file}. It costs {cheapest.cost:g}, and wins {ratio(cheapest.result)} of "
            "the held-out games."
        )
    return lines


def comparison(run: Figures, row: Comparison) -> str:
    assert run.model.plan is not None
    is_side = row.opponent == run.model.setup.sides[1 - run.model.plan.side]
    against = f"{row.opponent}'s own controller" if is_side else row.opponent
    stated = "the file as stated" if run.model.plan.choosing else "the file's controller"
    against += "" if row.was_met else ", which the search never met"
    if row.evolved.is_exact and run.scenarios:
        return f"Against {against}, it wins {row.evolved.win_ratio:.2f} of the exact games."
    if row.evolved.is_exact:
        it, own = ("wins" if each.win_ratio else "does not win" for each in (row.evolved, row.own))
        return f"Against {against}, it {it} the only game; {stated} {own}."
    unlearned = " with no further learning" * run.model.plan.lineups[0].team_learns
    return (
        f"Against {against}: wins {ratio(row.evolved)} of {row.evolved.games:,} held-out games"
        f"{unlearned}; {stated} wins {row.own.win_ratio:.2f}."
    )


def ratio(result: HeldOut) -> str:
    low, high = result.interval
    return f"{result.win_ratio:.2f} ({low:.2f} to {high:.2f})"


def stated_game(run: Figures) -> str:
    plan = run.model.plan
    if plan is None or plan.variation == EXACT:
        return ""
    ending = f"won by {run.winner}" if run.winner else "a draw"
    return f"The game exactly as stated is {ending}."


def training(run: Figures) -> str:
    plan = run.model.plan
    assert plan is not None
    side, fitness = run.model.setup.sides[plan.side], f"Training fitness {run.fitness:.6g}"
    nodes = f" Nodes: {run.nodes}." * bool(plan.members)
    if len(run.seeds) * len(plan.lineups) > 1 or {run.win_ratio, run.loss_ratio} - {0, 1}:
        shares = f"wins {run.win_ratio:.2f} of its training games and loses {run.loss_ratio:.2f}"
        shares += ", while it learns" * (run.rules is not None)
        return f"{fitness}: {side} {shares}.{nodes}"
    if run.win_ratio:
        return f"{fitness}. It wins the game for {side}.{nodes}"
    ending = f"{side} loses" if run.loss_ratio else "the game is a draw"
    return f"{fitness}. It does not win: {ending}.{nodes}"
