"""What a run of format 1 does not say: how it numbered productions, and what its defaults were."""

from attrs import evolve

from warlang.compiler.frontend import model_from_text
from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.model import Model
from warlang.evolution.naming import LITERAL, name_of
from warlang.grammar import syntax
from warlang.grammar.parser import parse_expression
from warlang.grammar.printer import print_module
from warlang.grammar.source import Source
from warlang.runtime.program.controller import Kind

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


def block_of(model: Model) -> syntax.Evolve:
    return next(each for each in model.standalone.declarations if isinstance(each, syntax.Evolve))


def first_method(model: Model) -> str:
    """The method that its `evolve` block meant in format 1."""
    method, block = plan_of(model).method, block_of(model)
    if any(isinstance(each, syntax.Method) for each in block.items):
        return method
    return "eds" if block.kind == "rules" else "elites"


def with_first_defaults(model: Model) -> Model:
    """The scenario with what its `evolve` block left unsaid in format 1 written in."""
    side, sides, module = plan_of(model).side, model.setup.sides, model.standalone
    fitness = f"hp({sides[side]}) - hp({sides[1 - side]})"
    block, method = block_of(model), first_method(model)
    defaults = {"jitter": "0", "test": "100" if model.setup.is_random else None}
    defaults["fitness"] = None if method == "eds" else fitness
    stated = [each.name.text for each in block.items if isinstance(each, syntax.Property)]
    added: list[syntax.Property | syntax.Method] = [
        syntax.Property(syntax.Name(name), value)
        for name, text in defaults.items()
        if text and name not in stated and (value := parse_expression(Source(name, text))[0])
    ]
    if not any(isinstance(each, syntax.Method) for each in block.items):
        added.append(syntax.Method(syntax.Name(method), ()))
    whole = evolve(block, items=(*block.items, *added))
    declarations = tuple(whole if each is block else each for each in module.declarations)
    return model_from_text(print_module(evolve(module, declarations=declarations)), model.name)
