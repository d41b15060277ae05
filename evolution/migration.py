"""Reads the teams in a checkpoint of any format, by the names of their productions.

It knows nothing of any search's state, so it works whatever has become of games and searches.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from warlang.compiler.genetics.typed_grammar import Symbol, TypedGrammar
from warlang.compiler.model import Model
from warlang.compiler.productions import PRIORITY, Production
from warlang.evolution.methods.racing.shape import GuardedGrammar
from warlang.grammar import syntax
from warlang.runtime.program.controller import Kind, Node, Trait, kinds_with

MOST_CARRIED = 32  # teams
# Which literal it is follows from its place: it is an argument, or a rule's priority.
LITERAL = "literal"
GONE = -1  # in place of a production that the scenario no longer has

# Format 1 does not name its productions, but they follow from these tables.
BUILT_IN = (
    "team", "tree", "reactive_tree", "rules", "selector", "sequence", "not", "repeat", "rule",
    "fallback", "then", "and", "or", "negate", "always", "never", LITERAL,
)  # fmt: skip
PRIORITIES = "1..9"

# The primitives of each module, in order.
LIBRARY = {
    "microrts": (
        "AttackClosestEnemy", "AttackClosestBase", "MoveToClosestAllies", "Idle", "CheckForEnemies",
        "CheckForAllies", "CheckForBases", "AttackClosestReachable",
    ),
    "tactics": (
        "Nearest", "Weakest", "EnemyBase", "Buddy", "ThreatTo", "Near", "InRange", "Outranges",
        "Hurt", "Outnumbered", "Attack", "Flee", "Join", "Pause",
    ),
    "air_combat": (
        "Bandit", "Mate", "Contact", "Within", "Locked", "Hot", "Targeted", "MissileIncoming",
        "Spiked", "Hunted", "Empty", "Unarmed", "Heard", "Search", "Lock", "Fire", "Steer", "Break",
        "FlyTo", "Patrol", "Send",
    ),
}  # fmt: skip
# What each module brought in, in order.
BRINGS = {
    "microrts": ("microrts",),
    "tactics": ("microrts", "tactics"),
    **dict.fromkeys(("air_combat", "air_starter", "air_tactics", "air_weakened"), ("air_combat",)),
}
# Values that the library's parameters had then, where they have others now.
EARLIER_VALUES = {"Pause": ["5..40 ticks step 5"]}


def first_format_names(model: Model) -> list[str]:
    """Built-in kinds, primitives, a literal for each set of values, and then expressions."""
    declarations = model.standalone.declarations
    used = [each.module for each in declarations if isinstance(each, syntax.Use)]
    modules = [
        module
        for each in used
        if isinstance(each, syntax.Name)
        for module in BRINGS.get(each.text, ())
    ]
    names = [name for module in dict.fromkeys(modules) for name in LIBRARY[module]]
    names += [each.name.text for each in declarations if isinstance(each, syntax.Primitive)]
    kinds = Kind.CONDITION, Kind.ACTION, Kind.TARGET
    declared = {each.name: each for each in model.productions if each.kind in kinds}
    primitives = [declared[name] for name in names]
    values = {
        text
        for each in primitives
        for text in EARLIER_VALUES.get(each.name)
        or [str(parameter.domain) for parameter in each.parameters if parameter.domain]
    }
    expressions = [each for each in model.productions if each.inline is not None]
    literals = [LITERAL] * len(values - {PRIORITIES})
    return [*BUILT_IN, *map(name_of, primitives), *literals, *map(name_of, expressions)]


def name_of(production: Production) -> str:
    if production.kind is Kind.LITERAL:
        return LITERAL
    kind = production.kind.name.lower()
    return kind if production.kind in kinds_with(Trait.BUILT_IN) else f"{kind} {production.name}"


def production_names(model: Model) -> list[str]:
    return [name_of(each) for each in model.productions]


def teams_in(nodes: np.ndarray, names: Sequence[str], model: Model) -> Iterator[Node]:
    """From genomes end to end, whose productions had these names."""
    numbers = {name: number for number, name in enumerate(production_names(model))}
    literals = {each.domain: number for number, each in enumerate(model.productions)}
    rows = nodes[["production", "children", "value"]].tolist()[::-1]

    def read(literal: int) -> Node:
        old, count, value = rows.pop()
        number = literal if names[old] == LITERAL else numbers.get(names[old], GONE)
        parameters = () if number == GONE else model.productions[number].parameters
        places = {index: literals[each.domain] for index, each in enumerate(parameters)}
        return Node(number, value, tuple(read(places.get(n, PRIORITY)) for n in range(count)))

    while rows:
        yield read(PRIORITY)


def found_teams(arrays: Mapping[str, np.ndarray], names: Sequence[str], model: Model) -> list[Node]:
    """The best, and then the first few of each population or archive, that can still play."""
    ranked = []
    for name, array in arrays.items():
        if "production" in (array.dtype.names or ()):
            teams = list(teams_in(array, names, model))
            scores = arrays.get(name.removesuffix("nodes") + "scores")
            if scores is not None:
                teams = [teams[n] for n in np.argsort(-scores["fitness"], kind="stable")]
            ranked += [(rank, name != "best", team) for rank, team in enumerate(teams)]
    grammar, guarded, found = TypedGrammar(model), GuardedGrammar(model), dict[Node, None]()
    for *_, stored in sorted(ranked, key=lambda each: each[:2]):
        team = guarded.written(stored) if guarded.fits(Symbol.TEAM, stored) else stored
        if grammar.fits(Symbol.TEAM, team):
            found[team] = None
        if len(found) == MOST_CARRIED:
            break
    return list(found)
