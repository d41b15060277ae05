"""How each kind of part is drawn. Shape tells them apart, and colour only helps."""

from typing import NamedTuple

from warlang.runtime.program.controller import Kind

INK, FAINT_INK, EDGE = "#1c2430", "#5b6675", "#9aa4b2"


class Look(NamedTuple):
    meaning: str
    fill: str
    stroke: str
    is_round: bool = False
    is_dashed: bool = False


LOOKS = {
    Kind.SELECTOR: Look("selector", "#e9ecf1", FAINT_INK),
    Kind.SEQUENCE: Look("sequence", "#ffffff", FAINT_INK),
    Kind.NOT: Look("inverter", "#ffffff", FAINT_INK),
    Kind.REPEAT: Look("repeat", "#ffffff", FAINT_INK),
    Kind.UNTIL: Look("until", "#f3effc", "#7557b8"),
    Kind.CONDITION: Look("condition", "#f3effc", "#7557b8", is_round=True),
    Kind.ACTION: Look("action", "#e6f4f0", "#1d7f68"),
    Kind.TREE: Look("subtree", "#ffffff", FAINT_INK, is_dashed=True),
    Kind.RULES: Look("rules", "#e9ecf1", FAINT_INK),
    Kind.RULE: Look("rule", "#e6f4f0", "#1d7f68"),
    Kind.FALLBACK: Look("fallback rule", "#ffffff", FAINT_INK, is_dashed=True),
}


def look_of(kind: Kind) -> Look:
    return LOOKS.get(kind, LOOKS[Kind.CONDITION])
