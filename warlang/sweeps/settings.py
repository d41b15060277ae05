"""What each value of `--vary` changes in a scenario."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from attrs import evolve, frozen

from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.methods import METHODS, Method
from warlang.compiler.model import Model, Overrides
from warlang.compiler.wording import did_you_mean, listing
from warlang.games.values import split_list
from warlang.grammar import syntax
from warlang.grammar.problems import WarError
from warlang.runs.request import Loader, Request

KEYWORDS = ("against", "from", "method")

Variations = Mapping[str, Sequence[str]]
Values = Mapping[str, str]


@frozen(eq=False)
class Setting:
    values: Values  # without the options of other methods
    overrides: Overrides
    model: Model


def settings_of(load: Loader, request: Request, vary: Variations) -> Iterator[Setting]:
    """Where methods are varied, each gets only the options that it has."""
    overrides = request.overrides
    base = load(evolve(overrides, options={}) if "method" in vary else overrides)
    default = plan_of(base).method
    methods = {text: method_of(text) for text in vary.get("method", [default])}
    options = {name for method, _ in methods.values() for name in method.defaults()}
    for name in vary:
        check_name(base, name, options)
    seen = set()
    for chosen in product(*vary.values()):
        values = dict(zip(vary, chosen, strict=True))
        method, own_options = methods[values.get("method", default)]
        foreign = options - method.defaults().keys()
        values = {name: value for name, value in values.items() if name not in foreign}
        if (key := tuple(values.items())) in seen:
            continue
        seen.add(key)
        given = {name: value for name, value in overrides.options.items() if name not in foreign}
        changed = evolve(overrides, options=given | own_options)
        for name, value in values.items():
            if name == "method":
                changed = evolve(changed, method=method.name)
            elif name == "against":
                changed = evolve(changed, against=value.strip("[]"))
            elif name == "from":
                changed = evolve(changed, primitives=primitives_of(base, value))
            elif name in options:
                changed = evolve(changed, options={**changed.options, name: value})
            else:
                changed = evolve(changed, constants={**changed.constants, name: value})
        yield Setting(values, changed, load(changed) if values else base)


def method_of(text: str) -> tuple[Method, dict[str, str]]:
    """`gp`, or with options as the language writes them, `gp { population 50, mutation 0.2 }`."""
    name, _, block = (part.strip() for part in text.partition("{"))
    if name not in METHODS:
        hint = did_you_mean(name, METHODS) or (
            f"choose {listing(METHODS)}; options go in braces, as in `gp {{ population 50 }}`"
        )
        raise WarError(f"unknown method `{name}`\nhint: {hint}")
    pairs = (each.replace("=", " ").partition(" ") for each in split_list(block.removesuffix("}")))
    return METHODS[name], {option: value.strip() for option, _, value in pairs}


def primitives_of(base: Model, text: str) -> str:
    """`all` is the file's own list, `-A` and `-[A, B]` leave some out, and `[A, B]` is a list."""
    if not (text == "all" or text.startswith("-")):
        return text.strip("[]")
    offered = [base.productions[number].name for number in plan_of(base).primitives]
    left_out = [] if text == "all" else split_list(text.strip("-[]"))
    for name in left_out:
        if name not in offered:
            hint = did_you_mean(name, offered) or f"it draws from {listing(offered, 'and')}"
            raise WarError(f"{base.name}: evolution does not draw from `{name}`\nhint: {hint}")
    return ", ".join(name for name in offered if name not in left_out)


def check_name(base: Model, name: str, options: set[str]) -> None:
    constants = [
        each.name.text for each in base.standalone.declarations if isinstance(each, syntax.Let)
    ]
    if name in options and name in constants:
        raise WarError(
            f"{base.name}: `{name}` is both a constant and an option of the method\n"
            "hint: rename the constant"
        )
    known = [*sorted(options), *constants, *KEYWORDS]
    if name not in known:
        owners = [method.name for method in METHODS.values() if name in method.defaults()]
        hint = did_you_mean(name, known) or f"you can vary {listing(known)}"
        if owners:
            hint = f"`method {owners[0]}` has it, so add `--method {owners[0]}`"
        raise WarError(
            f"{base.name}: cannot vary `{name}`: it is not a constant, an option of the method, "
            f"{listing(KEYWORDS)}\nhint: {hint}"
        )
