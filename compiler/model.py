"""A scenario that has passed the checker. Building one imports neither Numba nor NumPy."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from attrs import evolve, field, frozen

from warlang.compiler.choosing import AS_STATED, Choosing
from warlang.compiler.methods import OptionValue
from warlang.compiler.productions import Production
from warlang.compiler.terms import Term, changes_to, watches
from warlang.grammar import syntax
from warlang.grammar.problems import Problem, WarError
from warlang.grammar.source import Source, Span
from warlang.runtime.evaluation.lineup import Code, Lineup, Scripting, Variation
from warlang.runtime.program.controller import Kind, Node
from warlang.runtime.worlds.setup import Setup

DEFAULT_DRIFT = 0.1


def usual_drift(stated: float | None, jitter: int) -> float:
    """Games without jitter are exact, unless a drift is stated."""
    return DEFAULT_DRIFT * (jitter > 0) if stated is None else stated


def watching(setup: Setup, scores: Iterable[Term]) -> Setup:
    """With the referee called whenever anything changes that the scores follow through a game."""
    found = watches(scores)
    return evolve(setup, has_watches=bool(found), win_changes=setup.win_changes | changes_to(found))


@frozen
class Overrides:
    """What a command changes in a file. Values are `.war` text, such as `40 km` or `Kite`."""

    constants: Mapping[str, str] = field(factory=dict)
    method: str | None = None
    options: Mapping[str, str] = field(factory=dict)  # of the method
    against: str | None = None
    primitives: str | None = None  # in place of the `from` line
    ranges: Mapping[str, str] = field(factory=dict)  # of constants, such as `1..9`
    side: str | None = None  # which evolves. If it is the other, it answers the block's side
    aim: str | None = None
    settles: bool = False  # whether the constants of `choose` become plain ones, as stated


@frozen
class Axis:
    """A `measure`. Its value is among a game's scores, from `FIRST_MEASURE` on."""

    name: str
    low: float
    high: float
    step: float | None  # if the range states one


@frozen
class Member:
    """The units that one of a candidate's controllers is in charge of."""

    name: str  # a role or a unit type, or else the side
    squads: tuple[int, ...]
    incumbent: Node  # the controller that the file gives to the first of them
    # What none of them can ever do: an action, with the value of its `type_argument` or else 0.
    barred: frozenset[tuple[int, int]] = frozenset()


@frozen
class Plan:
    """An `evolve` block. A candidate is a TEAM node with a controller for each member."""

    kind: Kind  # TREE, REACTIVE_TREE or RULES
    side: int
    members: tuple[Member, ...]
    # The primitives to grow from. At least one is an action, and all their parameters have values.
    primitives: tuple[int, ...]
    nodes: tuple[Kind, ...]  # composites for a tree, and connectives for rules
    starts: tuple[Node, ...]  # TEAM nodes, which may hold parts that cannot be grown
    axes: tuple[Axis, ...]
    lineups: tuple[Lineup, ...]  # one for each opponent; under `eds` the members' seats learn
    opponents: tuple[str, ...]  # a name for each lineup
    # Whether it also meets its own past champions. If `against` names no one else, the one lineup
    # has the other side's `control` lines.
    against_self: bool
    rival_members: tuple[Member, ...]  # the other side's, if so
    test_lineups: tuple[Lineup, ...]  # for the opponents of `test against`, which no search meets
    test_opponents: tuple[str, ...]
    variation: Variation  # of training and held-out games
    stated_drift: float | None
    games: int  # 1 if the seed cannot matter
    test_games: int
    reads_size: bool  # whether the fitness or a measure does
    method: str
    options: Mapping[str, OptionValue]  # every option of the method
    choosing: Choosing | None = None  # with this, there may be no members
    aim: float | None = None  # the share of games that the result is to win
    hesitation: Node | None = None  # the branch that weakens a controller for that, at chance 0

    @property
    def incumbents(self) -> Node:
        """The team that the file puts where evolution would put its own. `size` measures it."""
        start = self.choosing.start if self.choosing else AS_STATED
        return Node(Kind.TEAM, start, tuple(member.incumbent for member in self.members))


@frozen(eq=False)
class Other:
    """A scenario of `on` or `test on`. `joined` checks it, and fills in the last two fields."""

    source: Source
    folder: Path
    is_trained: bool
    span: Span  # where it is named
    checked: "Model | None" = None  # with the first scenario's `evolve` block
    declarations: tuple[syntax.Declaration, ...] = ()  # as one file, with nothing of the first's

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def model(self) -> "Model":
        assert self.checked is not None
        return self.checked

    def refusal(self, message: str, hint: str | None = None) -> WarError:
        return WarError([Problem(self.span, message, hint)])


@frozen(eq=False)
class Model:
    name: str  # of the file
    setup: Setup
    productions: tuple[Production, ...]
    bodies: Mapping[int, Term] = field(repr=False)  # of the primitives, by production
    controllers: Mapping[str, Node]  # those without parameters, imported ones too
    own_controllers: tuple[str, ...]  # the ones that the file itself declares
    lineup: Lineup  # as the `control` lines have it
    scripting: Mapping[int, Scripting]  # by side, for those with a `learn` block
    plan: Plan | None
    code: Code
    # The whole scenario as one file, with imported files, XML terrain and overrides written in.
    standalone: syntax.Module = field(repr=False)
    names: frozenset[str] = field(repr=False)  # all that are declared
    warnings: tuple[Problem, ...] = field(default=(), repr=False)
    # What the referee's code was written from. The scores are by their places.
    win_conditions: tuple[Term, ...] = field(default=(), repr=False)
    scores: Mapping[int, Term] = field(factory=dict, repr=False)
    others: tuple[Other, ...] = field(default=(), repr=False)  # no part of `standalone`
    constants: Mapping[str, str] = field(factory=dict, repr=False)  # as set; they hold there too
    notes: tuple[str, ...] = field(default=(), repr=False)  # on what they keep from a search

    def with_others_of(self, earlier: "Model") -> "Model":
        """For a scenario that was checked again from the text of `earlier`, which lacks them."""
        others = tuple(evolve(each, checked=None) for each in earlier.others)
        return evolve(self, others=others, constants={**earlier.constants, **self.constants})

    @property
    def training_models(self) -> list["Model"]:
        return [self, *(each.model for each in self.others if each.is_trained)]

    @property
    def learner(self) -> int | None:
        """The side that `warc learn` reports on, if any learns.

        Of two, it is the one with a `learn` block, then the one that evolves, then the first.
        """
        evolved = self.plan and self.plan.side
        sides = {each.side for each in self.lineup.assignments if each.learning}
        return min(sides, key=lambda n: (n not in self.scripting, n != evolved, n), default=None)
