"""Lays a scenario out in a block of memory, ready for its first game."""

from math import hypot

import numpy as np
from attrs import astuple

from warlang.runtime.native.block import Block
from warlang.runtime.worlds.game import Arena
from warlang.runtime.worlds.grid.actions import engaging, errands
from warlang.runtime.worlds.grid.actions.manoeuvres import manoeuvre
from warlang.runtime.worlds.grid.paths.finders import (
    delays_for_waves,
    wave_lengths,
    wave_sizes,
    wire_finders,
)
from warlang.runtime.worlds.grid.rules import economy, effects, fog
from warlang.runtime.worlds.grid.rules.cycles import REMEMBERED_WORDS, STATE_WORDS
from warlang.runtime.worlds.grid.rules.upkeep import attend
from warlang.runtime.worlds.grid.state.layout import (
    BLOCKS_LINE,
    BLOCKS_WATCHING,
    COST_LISTS,
    DELIVERING,
    EMPTY,
    FIELD_PRICE,
    GUIDES_PER_CELL,
    HARVESTING,
    MAKING,
    NEVER,
    NO_REGION,
    OWNERS,
    SLOPE,
    STATE,
    STRIKING,
    TYPE,
    USING,
    WALL,
)
from warlang.runtime.worlds.grid.state.nearest import FAR_AWAY, PLACES, RUN, RUN_BITS
from warlang.runtime.worlds.grid.vocabulary import (
    BUILD,
    CROWD,
    ENGAGE,
    EXPLORE,
    MAKE,
    MAX_DEAD,
    MAX_LIVING,
    USE_ABILITY,
)
from warlang.runtime.worlds.setup import (
    MAX_QUERY_DEPTH,
    NO_ROLE,
    NO_SQUAD,
    NORMAL_SLOWNESS,
    Ground,
    Headcount,
    Placement,
    Setup,
    Terrain,
)
from warlang.runtime.worlds.vocabulary import Change

FIELD_CACHE_BYTES = 64 << 20  # for each worker, and as many again for guides


def prepare(setup: Setup) -> Arena:
    terrain = setup.terrain
    assert terrain is not None
    delays = delays_for_waves(terrain, len(setup.placements))
    sizes = sizes_of(setup, terrain) | wave_sizes(terrain, len(setup.placements), delays)
    block = Block(STATE, lengths_of(setup, sizes) | wave_lengths(sizes))
    block.header["delays"][0, : len(delays)] = delays
    state = block.header[0]
    for name, size in sizes.items():
        state[name] = size
    lay_terrain(block, setup, terrain)
    lay_types(block, setup)
    lay_arrivals(block, setup)
    state["clash"], state["has_fog"], state["first_stock"] = setup.clash, setup.fog, setup.stocks
    state["beat"] = engaging.GLANCE if "engage" in setup.actions else 1
    state["has_crowd"] = len(setup.placements) >= CROWD
    # Effects always call the referee, and `senses.clock` says when the clock must.
    state["judges_every_tick"] = Change.TICK in setup.win_changes
    state["judges_moves"] = Change.STEP in setup.win_changes
    wire_callbacks(state, setup)
    return Arena(block, first_fixed="width")


def wire_callbacks(state: np.void, setup: Setup) -> None:
    """Asking for an address compiles the callback, so none is asked for without need."""
    state["attend"] = attend.address
    wire_finders(state)
    begin, finish = state["begin"], state["finish"]
    begin[:] = manoeuvre.address
    if "engage" in setup.actions:
        begin[ENGAGE] = engaging.engage.address
    if setup.abilities:
        begin[USE_ABILITY] = effects.begin_ability.address
        finish[USING] = effects.finish_ability.address
    if setup.has_own_strike:
        finish[STRIKING] = effects.finish_strike.address
    if setup.has_economy:
        begin[MAKE], begin[BUILD] = economy.begin_making.address, errands.build.address
        finish[[HARVESTING, DELIVERING, MAKING]] = economy.finish_work.address
        state["compact_units"] = economy.compact_units.address
    if setup.fog:
        begin[EXPLORE] = errands.explore.address
        state["watch"] = fog.watch.address
        state["hide_unseen"] = fog.hide_unseen.address
        state["reveal_unseen"] = fog.reveal_unseen.address


def sizes_of(setup: Setup, terrain: Terrain) -> dict[str, int]:
    stride, strip = terrain.width + 2, terrain.height + 2
    words, cells = strip * (-(-terrain.width // 64) + 2), stride * strip
    field_bytes = (words - 2 * strip) * SLOPE.itemsize + 4 * cells
    most_fields = min(cells, FIELD_CACHE_BYTES // field_bytes)
    is_slow = any(each.slowness != NORMAL_SLOWNESS for each in terrain.grounds)
    can_grow = any(each.makes for each in setup.types)
    most_made = min(2 * MAX_LIVING, terrain.walls.count(0)) if can_grow else 0
    room = len(setup.placements) + most_made + MAX_DEAD * can_grow
    return {
        "width": terrain.width,
        "height": terrain.height,
        "stride": stride,
        "strip": strip,
        "word_count": words,
        "both_ways_count": words + stride * (-(-terrain.height // 64) + 1),
        "cell_count": cells,
        "type_count": len(setup.types),
        "placed_count": len(setup.placements),
        "survivor_room": len(setup.placements) + most_made,
        "unit_room": room,
        "plot_room": room + RUN,
        "own_stat_count": len(setup.own_stats),
        "variable_count": len(setup.variables),
        "has_slow_ground": is_slow,
        "most_guides": min(GUIDES_PER_CELL * cells, FIELD_CACHE_BYTES // (2 * cells)) * is_slow,
        "mark": 1,
        "most_fields": most_fields,
        # If most cells can keep a field, building them all takes a tenth of a second.
        "field_price": 0 if 2 * most_fields > cells else FIELD_PRICE * cells,
    }


def lengths_of(setup: Setup, sizes: dict[str, int]) -> dict[str, int]:
    room, cells, words = sizes["unit_room"], sizes["cell_count"], sizes["word_count"]
    types, placed, fields = sizes["type_count"], sizes["placed_count"], sizes["most_fields"]
    slow_cells = cells * sizes["has_slow_ground"]
    ranges = int(hypot(sizes["width"], sizes["height"])) + 1  # a longer one never needs a path
    return {
        **dict.fromkeys(("units", "hidden", "dying", "foes"), room),
        "roster": OWNERS * room,
        **dict.fromkeys(("plotted_x", "plotted_y"), OWNERS * sizes["plot_room"]),
        **dict.fromkeys(("cells", "areas", "area_boxes", "fields", "cover"), cells),
        "slowness": slow_cells,
        "marks": max(slow_cells, cells * setup.fog),
        **dict.fromkeys(("waiting", "stack"), 4 * slow_cells + 1),
        "cost_lists": COST_LISTS * sizes["has_slow_ground"],
        **dict.fromkeys(("variables", "remembered_variables"), room * len(setup.variables)),
        **dict.fromkeys(("reached", "pocket", "spare"), words),
        "unblocked": sizes["both_ways_count"],
        "claims": room + 1,
        "free_units": 2 * (room // 64 + 1),
        "owned": OWNERS * types,
        "held": placed,
        **dict.fromkeys(("watchers", "explored"), 2 * cells * setup.fog),
        "memory": STATE_WORDS + room * REMEMBERED_WORDS,
        "places": RUN,
        "types": types,
        "own_stats": types * len(setup.own_stats),
        "first_variables": types * len(setup.variables),
        "guides": GUIDES_PER_CELL * slow_cells,
        "guide_costs": sizes["most_guides"] * cells,
        "recipes": types * types,
        "skills": len(setup.abilities) * types,
        "chosen": MAX_QUERY_DEPTH * room,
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


def by_cell(terrain: Terrain, rows: bytes, border: int) -> np.ndarray:
    inside = np.frombuffer(rows, np.uint8).reshape(terrain.height, terrain.width)
    return np.pad(inside, 1, constant_values=border).ravel()


def lay_terrain(block: Block, setup: Setup, terrain: Terrain) -> None:
    steps = ((0, -1), (1, 0), (0, 1), (-1, 0))
    block.header["directions"] = [(x, y, x + y * (terrain.width + 2), y) for x, y in steps]
    walls = by_cell(terrain, terrain.walls, border=1)
    block.array("cells")[:] = np.where(walls, WALL, EMPTY)
    ground_of_cell = by_cell(terrain, terrain.ground_of_cell or bytes(len(terrain.walls)), border=0)
    grounds = (Ground(""), *terrain.grounds)
    hides = np.array([each.blocks_sight for each in grounds])[ground_of_cell]
    is_plain_wall = (walls != 0) & (ground_of_cell == 0)
    block.array("cover")[:] = hides * (BLOCKS_LINE | BLOCKS_WATCHING) + is_plain_wall * BLOCKS_LINE
    block.header["has_cover"] = hides.any()
    if block.header["has_slow_ground"]:
        block.array("slowness")[:] = np.array([each.slowness for each in grounds])[ground_of_cell]
    block.array("boxes")[:] = [box for each in setup.regions for box in each.rectangles]
    block.array("region_starts")[1:] = np.cumsum([len(each.rectangles) for each in setup.regions])
    block.array("plotted_x")[:] = block.array("plotted_y")[:] = FAR_AWAY << RUN_BITS
    block.array("places")[:] = PLACES


def lay_types(block: Block, setup: Setup) -> None:
    types, count = block.array("types"), len(setup.types)
    for name in TYPE.names or ():
        types[name] = [each.stats.get(name, 0) for each in setup.types]
    block.array("own_stats")[:] = [value for each in setup.types for value in each.own_stats]
    block.array("first_variables")[:] = [value for each in setup.types for value in each.variables]
    types["max_damage"] = np.maximum(types["max_damage"], types["damage"])
    types["carry"] = np.maximum(types["carry"], 1)
    for index, each in enumerate(setup.types):
        block.array("recipes").reshape(count, count)[index, list(each.makes)] = True
        block.array("skills")[index::count][list(each.abilities)] = True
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
    # A unit with a cell of its own goes first, so that no drawn place can take it.
    arrivals[:] = arrivals[np.lexsort((arrivals["region"] != NO_REGION, arrivals["time"]))]


def arrival_of(who: int, placement: Placement) -> tuple[float, ...]:
    place, load = placement.place, placement.options.get("load")
    where = (place, 0, 0) if isinstance(place, int) else (NO_REGION, place.x.low, place.y.low)
    what = placement.side, placement.type, placement.role, placement.squad, placement.hp
    headcount = astuple(placement.headcount or Headcount(who, 1, 1))
    return who, min(placement.arrival, NEVER), *where, *what, load.low if load else 0, *headcount
