"""Lays a scenario out in a block of memory, ready for its first game."""

from math import hypot

import numpy as np

from warlang.runtime.native.block import Block
from warlang.runtime.worlds.game import Arena
from warlang.runtime.worlds.grid import economy, fog
from warlang.runtime.worlds.grid.cycles import STATE_WORDS, UNIT_WORDS
from warlang.runtime.worlds.grid.layout import (
    EMPTY,
    FIELD_PRICE,
    NEVER,
    NO_REGION,
    OWNERS,
    SLOPE,
    STATE,
    TYPE,
    WALL,
)
from warlang.runtime.worlds.grid.manoeuvres import manoeuvre
from warlang.runtime.worlds.grid.nearest import FAR_AWAY, INDEX_BITS, LANES
from warlang.runtime.worlds.grid.paths import find_path
from warlang.runtime.worlds.grid.upkeep import attend
from warlang.runtime.worlds.grid.vocabulary import CROWD, MAX_DEAD, MAX_LIVING, VOCABULARY
from warlang.runtime.worlds.setup import NO_ROLE, NO_SQUAD, Placement, Setup, Terrain
from warlang.runtime.worlds.vocabulary import Change

FIELD_CACHE_BYTES = 64 << 20  # for each worker


def prepare(setup: Setup) -> Arena:
    terrain = setup.terrain
    assert terrain is not None
    sizes = sizes_of(setup, terrain)
    block = Block(STATE, lengths_of(setup, sizes))
    state = block.header[0]
    for name, size in sizes.items():
        state[name] = size
    lay_terrain(block, setup, terrain)
    lay_types(block, setup)
    lay_arrivals(block, setup)
    state["clash"], state["has_fog"], state["first_stock"] = setup.clash, setup.fog, setup.stocks
    state["has_crowd"] = len(setup.placements) >= CROWD
    # Effects always call the referee, and `senses.clock` says when the clock must.
    changes = VOCABULARY.changes_to(setup.wins_read)
    state["judges_every_tick"] = Change.TICK in changes
    state["judges_moves"] = Change.STEP in changes
    wire_callbacks(state, setup)
    return Arena(block, first_fixed="width")


def wire_callbacks(state: np.void, setup: Setup) -> None:
    """Asking for an address compiles the callback, so none is asked for without need."""
    state["attend"], state["find_path"] = attend.address, find_path.address
    state["manoeuvre"] = manoeuvre.address
    if setup.has_economy:
        state["begin_making"] = economy.begin_making.address
        state["finish_work"] = economy.finish_work.address
        state["close_ranks"] = economy.close_ranks.address
    if setup.fog:
        state["watch"] = fog.watch.address
        state["hide_unseen"] = fog.hide_unseen.address
        state["reveal_unseen"] = fog.reveal_unseen.address


def sizes_of(setup: Setup, terrain: Terrain) -> dict[str, int]:
    stride, strip = terrain.width + 2, terrain.height + 2
    words, cells = strip * (-(-terrain.width // 64) + 2), stride * strip
    field_bytes = (words - 2 * strip) * SLOPE.itemsize + 4 * cells
    most_fields = min(cells, FIELD_CACHE_BYTES // field_bytes)
    can_grow = any(each.makes for each in setup.types)
    most_made = min(2 * MAX_LIVING, terrain.walls.count(0)) if can_grow else 0
    # `nearest` looks at whole runs of units.
    room = -(-(len(setup.placements) + most_made + MAX_DEAD * can_grow) // LANES) * LANES
    return {
        "width": terrain.width,
        "height": terrain.height,
        "stride": stride,
        "strip": strip,
        "word_count": words,
        "cell_count": cells,
        "type_count": len(setup.types),
        "placed_count": len(setup.placements),
        "survivor_room": len(setup.placements) + most_made,
        "unit_room": room,
        "most_fields": most_fields,
        # If most cells can keep a field, building them all takes a tenth of a second.
        "field_price": 0 if 2 * most_fields > cells else FIELD_PRICE * cells,
    }


def lengths_of(setup: Setup, sizes: dict[str, int]) -> dict[str, int]:
    room, cells, words = sizes["unit_room"], sizes["cell_count"], sizes["word_count"]
    types, placed, fields = sizes["type_count"], sizes["placed_count"], sizes["most_fields"]
    ranges = int(hypot(sizes["width"], sizes["height"])) + 1  # a longer one never needs a path
    return {
        **dict.fromkeys(("units", "hidden"), room),
        **dict.fromkeys(("roster", "plotted_x", "plotted_y"), OWNERS * room),
        **dict.fromkeys(("cells", "areas", "area_boxes", "fields"), cells),
        **dict.fromkeys(("unblocked", "reached", "pocket", "spare"), words),
        "claims": room + 1,
        "free_units": 2 * (room // 64 + 1),
        "owned": OWNERS * types,
        "held": placed,
        "watchers": 2 * cells * setup.fog,
        "memory": STATE_WORDS + room * UNIT_WORDS,
        "types": types,
        "recipes": types * types,
        "squads": 2 * types,
        "arrivals": placed + 1,
        "boxes": sum(len(each.rectangles) for each in setup.regions),
        "region_starts": len(setup.regions) + 1,
        "rims": ranges,
        "offsets": 4 * ranges * ranges,
        "slopes": 2 * words + fields * (words - 2 * sizes["strip"]),
        "distances": fields * cells,
        "goals": cells + 1,
        "queue": max(cells, room),
    }


def lay_terrain(block: Block, setup: Setup, terrain: Terrain) -> None:
    steps = ((0, -1), (1, 0), (0, 1), (-1, 0))
    block.header["directions"] = [(x, y, x + y * (terrain.width + 2)) for x, y in steps]
    walls = np.frombuffer(terrain.walls, np.uint8).reshape(terrain.height, terrain.width)
    block.array("cells")[:] = np.where(np.pad(walls, 1, constant_values=1), WALL, EMPTY).ravel()
    block.array("boxes")[:] = [box for each in setup.regions for box in each.rectangles]
    block.array("region_starts")[1:] = np.cumsum([len(each.rectangles) for each in setup.regions])
    block.array("plotted_x")[:] = block.array("plotted_y")[:] = FAR_AWAY << INDEX_BITS


def lay_types(block: Block, setup: Setup) -> None:
    types, count = block.array("types"), len(setup.types)
    for name in TYPE.names or ():
        types[name] = [each.stats.get(name, 0) for each in setup.types]
    types["max_damage"] = np.maximum(types["max_damage"], types["damage"])
    for index, each in enumerate(setup.types):
        block.array("recipes").reshape(count, count)[index, list(each.makes)] = True
    squads = block.array("squads").reshape(2, count)
    squads[:] = NO_SQUAD
    for index, squad in enumerate(setup.squads):
        if squad.role == NO_ROLE:
            squads[squad.side, squad.type] = index


def lay_arrivals(block: Block, setup: Setup) -> None:
    arrivals, units = block.array("arrivals")[:-1], block.array("units")[: len(setup.placements)]
    arrivals[:] = [arrival_of(who, placement) for who, placement in enumerate(setup.placements)]
    # A result lists even the units that never arrive.
    units["id"], units["side"], units["type"] = arrivals["unit"], arrivals["side"], arrivals["type"]
    block.header["placed"] = np.bincount(arrivals["side"], minlength=OWNERS)
    # A unit with a cell of its own goes first, so that no drawn place can take it.
    arrivals[:] = arrivals[np.lexsort((arrivals["region"] != NO_REGION, arrivals["time"]))]


def arrival_of(who: int, placement: Placement) -> tuple[float, ...]:
    place, load = placement.place, placement.options.get("load")
    where = (place, 0, 0) if isinstance(place, int) else (NO_REGION, place.x.low, place.y.low)
    what = placement.side, placement.type, placement.role, placement.squad, placement.hp
    return who, min(placement.arrival, NEVER), *where, *what, load.low if load else 0
