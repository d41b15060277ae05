"""MicroRTS's unit tables, states and orders, in the shape of its JSON.

`markup` gives its XML the same shape, so these classes check both.
"""

from functools import cache
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct, field, inspect

from warlang.compiler.limits import MAX_TIME
from warlang.compiler.microrts_map import respelled
from warlang.grammar.problems import WarError
from warlang.runtime.worlds.grid.vocabulary import MAX_SIDE, MAX_UNITS

MAX_TYPES = 256
MAX_BYTES = 4 << 20  # of one table or state
NO_DIRECTION = -1
NO_PLAYER = -1

Amount = Annotated[int, Meta(ge=0, le=MAX_TIME)]
Positive = Annotated[int, Meta(ge=1, le=MAX_TIME)]
Signed = Annotated[int, Meta(ge=-MAX_TIME, le=MAX_TIME)]
Length = Annotated[int, Meta(ge=1, le=MAX_SIDE)]
Reach = Annotated[int, Meta(ge=0, le=2 * MAX_SIDE)]
Name = Annotated[str, Meta(min_length=1, max_length=100)]
Message = TypeVar("Message")


class UnitType(Struct, rename="camel"):
    name: Name
    cost: Amount
    hp: Positive
    min_damage: Amount
    max_damage: Amount
    attack_range: Reach
    produce_time: Amount
    move_time: Amount
    attack_time: Amount
    harvest_time: Amount
    harvest_amount: Amount
    sight_radius: Reach
    is_resource: bool
    is_stockpile: bool
    can_harvest: bool
    can_move: bool
    can_attack: bool
    produces: list[Name] = []
    # No game depends on these.
    id: int = field(name="ID", default=0)
    return_time: int = 0
    produced_by: list[Name] = []


class Table(Struct, rename="camel"):
    unit_types: Annotated[list[UnitType], Meta(min_length=1, max_length=MAX_TYPES)]
    clash: int = field(name="moveConflictResolutionStrategy", default=1)


class Unit(Struct):
    id: int = field(name="ID")
    type: Name
    player: Annotated[int, Meta(ge=NO_PLAYER, le=1)]
    x: Amount
    y: Amount
    resources: Amount
    hitpoints: Positive


class Player(Struct):
    resources: Annotated[int, Meta(gt=-(2**31), lt=2**31)]
    id: int = field(name="ID", default=0)


class Board(Struct):
    players: Annotated[list[Player], Meta(min_length=2, max_length=2)]
    units: Annotated[list[Unit], Meta(max_length=MAX_UNITS)] = []
    # With `constants_in_state=false`, only the state of `preGameAnalysis` has these.
    width: Length = 0
    height: Length = 0
    terrain: str = ""


class Action(Struct, rename="camel", omit_defaults=True):
    type: Annotated[int, Meta(ge=0, le=5)]
    parameter: Signed = NO_DIRECTION  # a direction, or the length of a wait
    x: Signed | None = None
    y: Signed | None = None
    unit_type: Name | None = None


class Order(Struct):
    id: int = field(name="unitID")
    action: Action = field(name="unitAction")


class Pending(Struct):
    """An order that is under way since `time`."""

    id: int = field(name="ID")
    time: Amount
    action: Action


class State(Struct):
    time: Amount
    board: Board = field(name="pgs")
    pending: Annotated[list[Pending], Meta(max_length=MAX_UNITS)] = field(
        name="actions", default_factory=list
    )


class Entry(Struct):
    """One of a trace: the board before the orders of its tick, and those orders."""

    time: Amount
    board: Board = field(name="pgs")
    orders: Annotated[list[Order], Meta(max_length=2 * MAX_UNITS)] = field(
        name="actions", default_factory=list
    )


# A trace's JSON may name the parts of an order as a state names those of a pending one.
OTHER_NAMES: dict[type, dict[str, str]] = {Order: {"ID": "unitID", "action": "unitAction"}}


def from_json(text: bytes, kind: type[Message]) -> Message:
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise WarError(f"this is no MicroRTS {kind.__name__.lower()}: {error}") from None


def from_attributes(attributes: object, kind: type[Message]) -> Message:
    """The numbers and truth values among them are still text."""
    try:
        return msgspec.convert(attributes, kind, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise WarError(f"this is no MicroRTS {kind.__name__.lower()}: {error}") from None


def from_file(attributes: object, kind: type[Message]) -> Message:
    """People edit files, so a name may be in any letter case, and an unknown one is a slip."""
    correct_names([attributes], kind)
    return from_attributes(attributes, kind)


@cache
def fields_of(kind: type) -> tuple[list[str], dict[str, type]]:
    """Its fields' names, and the class within each field that has one."""
    described = inspect.type_info(kind)
    assert isinstance(described, inspect.StructType)
    items = {f.encode_name: getattr(f.type, "item_type", f.type) for f in described.fields}
    parts = {name: each.cls for name, each in items.items() if isinstance(each, inspect.StructType)}
    return list(items), parts


def correct_names(values: list[object], kind: type) -> None:
    """In place, and all of one kind together, for speed."""
    (names, parts), others = fields_of(kind), OTHER_NAMES.get(kind, {})
    records = [each for each in values if isinstance(each, dict)]
    for record in records if set().union(*records).difference(names) else ():
        known = respelled(record, [*names, *others])
        record.clear()
        record.update((others.get(name, name), value) for name, value in known.items())
    for name, part in parts.items():
        within = [record.get(name) for record in records]
        correct_names([x for v in within for x in (v if isinstance(v, list) else [v])], part)
