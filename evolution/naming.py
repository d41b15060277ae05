"""Saved genomes number their productions, and the numbers move as the library grows."""

from collections.abc import Sequence

import numpy as np

from warlang.compiler.model import Model
from warlang.compiler.productions import PRIORITY, Production
from warlang.runtime.program.controller import Kind, Trait, kinds_with

# Which literal it is follows from its place: it is an argument, or a rule's priority.
LITERAL = "literal"


def name_of(production: Production) -> str:
    if production.kind is Kind.LITERAL:
        return LITERAL
    kind = production.kind.name.lower()
    return kind if production.kind in kinds_with(Trait.BUILT_IN) else f"{kind} {production.name}"


def production_names(model: Model) -> list[str]:
    return [name_of(each) for each in model.productions]


def renumber(nodes: np.ndarray, names: Sequence[str], model: Model) -> None:
    """Change genomes, end to end, whose productions had these names, to the model's numbers."""
    numbers = {name: number for number, name in enumerate(production_names(model))}
    literals = {each.domain: number for number, each in enumerate(model.productions)}
    renumbered, places = [], list[int]()  # the literal that each place yet to be filled would take
    for old, children in zip(nodes["production"].tolist(), nodes["children"].tolist(), strict=True):
        if not (0 <= old < len(names) and names[old] in numbers and children <= len(nodes)):
            raise ValueError("it holds a part that this scenario does not have")
        literal = places.pop() if places else PRIORITY
        renumbered.append(literal if names[old] == LITERAL else numbers[names[old]])
        parameters = model.productions[renumbered[-1]].parameters
        places += [literals[each.domain] for each in reversed(parameters)] or [PRIORITY] * children
    nodes["production"] = renumbered
