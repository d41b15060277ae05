"""The `evolve` block of `--side`, in which one side looks for its best answer to the other."""

from collections.abc import Container

from attrs import evolve

from warlang.compiler.check.control.defaults import default_fitness
from warlang.compiler.check.files.overrides import Item, word
from warlang.compiler.check.names import NameKind
from warlang.compiler.check.scope import Scope
from warlang.compiler.model import Overrides
from warlang.grammar import syntax

ABOUT_GAMES = ("jitter", "drift", "test")  # the settings that suit either side


def block_for(
    scope: Scope, block: syntax.Evolve | None, overrides: Overrides
) -> syntax.Evolve | None:
    if block and overrides.settles and syntax.chosen_in(block):
        items = (each for each in block.items if syntax.word_of(each) not in ("choose", "keep"))
        block = evolve(block, items=tuple(items))
        block = block if block.kind else evolve(block, kind="tree", items=unsearched(block))
    is_as_written = overrides.side is None or (block and block.side.text == overrides.side)
    return block if is_as_written else answer_to(scope, block, overrides.side or "")


def unsearched(block: syntax.Evolve) -> tuple[Item, ...]:
    return tuple(each for each in block.items if not isinstance(each, syntax.Method))


def about_games(block: syntax.Evolve) -> tuple[Item, ...]:
    """An answer may use any primitive that the block does not rule out by name."""
    return tuple(
        each
        for each in block.items
        if syntax.word_of(each) in ABOUT_GAMES or getattr(each, "everything", False)
    )


def answer_to(scope: Scope, block: syntax.Evolve | None, side: str) -> syntax.Evolve | None:
    name, sides = word("--side", side), scope.names.texts(NameKind.SIDE)
    if len(sides) != 2 or not scope.choose(name, "side", sides):
        return block
    usual = syntax.Evolve("reactive tree", name, None, syntax.Name("type"), (), span=name.span)
    # A draw foils the plan too, so it is better than a loss.
    fitness = default_fitness(sides, sides.index(side), only_wins=False, is_zero_sum=True)
    items = *about_games(block or usual), syntax.Property(syntax.Name("fitness"), fitness)
    return evolve(block if block and block.kind else usual, side=name, group=None, items=items)


def settled_choices(
    scope: Scope, written: syntax.Evolve | None, varied: Container[str]
) -> dict[str, syntax.Expr]:
    """The stated values of the constants that are no longer chosen, so that none is drawn."""
    names = {each.text for each in syntax.chosen_in(written) if each.text not in varied}
    lets = (each for each in scope.names.all(syntax.Let) if each.name.text in names - scope.chosen)
    return {each.name.text: each.value for each in lets}
