"""Lays a scenario out in a block of memory, ready for its first game."""

from math import hypot

import numpy as np

from warlang.runtime.native.block import Block
from warlang.runtime.worlds.game import Arena
from warlang.runtime.worlds.grid.actions import marching
from warlang.runtime.worlds.grid.actions.manoeuvres import manoeuvre
from warlang.runtime.worlds.grid.paths.finders import (
    wavefront_delays,
    wavefront_lengths,
    wavefront_sizes,
    wire_finders,
)
from warlang.runtime.worlds.grid.rules import economy, effects, fog, memory, turns
from warlang.runtime.worlds.grid.rules.cycles import REMEMBERED_WORDS, STATE_WORDS
from warlang.runtime.worlds.grid.rules.upkeep import upkeep
from warlang.runtime.worlds.grid.state.layout import (
    ARRIVAL,
    BLOCKS_LINE,
    BLOCKS_WATCHING,
    COST_LISTS,
    EMPTY,
    GUIDES_PER_CELL,
    MEMO_SLOTS,
    NO_REGION,
    OWNERS,
    SLOPE,
    STATE,
    TABLE_PRICE,
    TYPE,
    WALL,
)
from warlang.runtime.worlds.grid.state.nearest import FAR_AWAY, PLACES, RUN, RUN_BITS
from warlang.runtime.worlds.grid.vocabulary import (
    DELIVER,
    FORGET_EXPLORED,
    MAKE,
    MAX_DEAD,
    MAX_LIVING,
    USE_ABILITY,
)
from warlang.runtime.worlds.ranges import ranges_of
from warlang.runtime.worlds.setup import (
    MAX_QUERY_DEPTH,
    NEUTRAL,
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

TABLE_CACHE_BYTES = 64 << 20  # for each worker, and as many again for guides


def prepare(setup: Setup) -> Arena:
    terrain = setup.terrain
    assert terrain is not None
    delays = wavefront_delays(terrain, len(setup.placements))
    sizes = sizes_of(setup, terrain) | wavefront_sizes(terrain, len(setup.placements), delays)
    block = Block(STATE, lengths_of(setup, sizes) | wavefront_lengths(sizes))
    block.header["delays"][0, : len(delays)] = delays
    state = block.header[0]
    for name, size in sizes.items():
        state[name] = size
    lay_terrain(block, setup, terrain)
    arena = Arena(block, first_fixed="width")
    lay_types(arena, setup)
    lay_arrivals(arena, setup)
    arena.lay(block.header["first_stock"][0], setup.stocks)
    state["clash"], state["has_fog"] = setup.clash, setup.fog
    # Effects always call the referee, and `senses.clock` says when the clock must.
    state["judges_every_tick"] = Change.TICK in setup.win_changes
    state["judges_moves"] = Change.STEP in setup.win_changes or setup.remembers
    arena.lay(block.array("periods"), setup.periods)
    wire_callbacks(state, setup)
    return arena


def wire_callbacks(state: np.void, setup: Setup) -> None:
    """Asking for an address compiles the callback, so none is asked for without need."""
    state["upkeep"] = upkeep.address
    wire_finders(state)
    begin = state["begin"]
    begin[:] = manoeuvre.address
    state["last_plain_action"] = DELIVER
    if setup.hits_target or setup.marches:
        state["last_plain_action"], begin[: DELIVER + 1] = -1, marching.go_to_unit.address
    if setup.marches:
        state["march"] = marching.march.address
    if setup.periods:
        state["run_timers"] = effects.run_timers.address
    if setup.has_civilians:
        state["move_civilians"] = turns.move_civilians.address
    if setup.remembers:
        state["remember_enemies"] = memory.remember_enemies.address
    if setup.abilities:
        begin[USE_ABILITY] = effects.begin_ability.address
    if setup.has_effects:
        state["resolve_with_effects"] = effects.resolve_with_effects.address
    if setup.has_economy:
        begin[MAKE] = economy.begin_making.address
        state["finish_work"] = economy.finish_work.address
        state["compact_units"] = economy.compact_units.address
    if setup.fog:
        begin[FORGET_EXPLORED] = fog.forget_explored.address
        state["watch"] = fog.watch.address
        state["hide_unseen"] = fog.hide_unseen.address
        state["reveal_unseen"] = fog.reveal_unseen.address


def sizes_of(setup: Setup, terrain: Terrain) -> dict[str, int]:
    stride, strip = terrain.width + 2, terrain.height + 2
    words, cells = strip * (-(-terrain.width // 64) + 2), stride * strip
    table_bytes = (words - 2 * strip) * SLOPE.itemsize + 4 * cells
    most_tables = min(cells, TABLE_CACHE_BYTES // table_bytes)
    slowest = max((each.slowness for each in terrain.grounds), default=NORMAL_SLOWNESS)
    is_slow = slowest > NORMAL_SLOWNESS
    most_guides = min(GUIDES_PER_CELL * cells, TABLE_CACHE_BYTES // (4 * cells))
    marching_start = len(setup.variables) + memory.VARIABLES * setup.remembers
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
        "variable_count": marching_start + marching.VARIABLES * setup.queues + setup.has_effects,
        "has_own_strike": setup.has_own_strike,
        "has_strike_needs": setup.has_strike_needs,
        "hits_target": setup.hits_target,
        "needs_sight": setup.needs_sight,
        "queues": setup.queues,
        "timer_count": len(setup.periods),
        "marching_start": marching_start,
        "memory_start": len(setup.variables),
        "has_cover": any(each.blocks_sight for each in terrain.grounds),
        "no_way": terrain.width * terrain.height * slowest // NORMAL_SLOWNESS,
        "has_slow_ground": is_slow,
        "most_guides": most_guides if is_slow or setup.marches else 0,
        "mark": 1,
        "most_tables": most_tables,
        # If most cells can keep a table, building them all takes a tenth of a second.
        "table_price": 0 if 2 * most_tables > cells else TABLE_PRICE * cells,
    }


def lengths_of(setup: Setup, sizes: dict[str, int]) -> dict[str, int]:
    room, cells, words = sizes["unit_room"], sizes["cell_count"], sizes["word_count"]
    types, placed, tables = sizes["type_count"], sizes["placed_count"], sizes["most_tables"]
    slow_cells, variables = cells * bool(sizes["most_guides"]), room * sizes["variable_count"]
    ranges = int(hypot(sizes["width"], sizes["height"])) + 1  # a longer one never needs a path
    return {
        **dict.fromkeys(("units", "hidden", "dying", "due_units"), room),
        "memos": MEMO_SLOTS,
        "roster": OWNERS * room,
        **dict.fromkeys(("plotted_x", "plotted_y"), OWNERS * sizes["plot_room"]),
        **dict.fromkeys(("cells", "areas", "area_boxes", "tables", "cover"), cells),
        "slowness": slow_cells,
        "marks": max(slow_cells, cells * setup.fog),
        **dict.fromkeys(("waiting", "stack"), 4 * slow_cells + 1),
        "cost_lists": COST_LISTS * bool(slow_cells),
        "periods": len(setup.periods),
        **dict.fromkeys(("variables", "remembered_variables", "changes", "changed"), variables),
        **dict.fromkeys(("cells_to_cover", "beams"), 2 * cells * sizes["has_cover"]),
        "seen_runs": cells,
        **dict.fromkeys(("reached", "pocket", "spare"), words),
        "unblocked": sizes["both_ways_count"],
        "claims": room + 1,
        "free_units": OWNERS * (room // 64 + 1),
        "owned": OWNERS * types,
        **dict.fromkeys(("timetable", "ordinals", "held"), placed),
        **dict.fromkeys(("watchers", "explored"), 2 * cells * setup.fog),
        "memory": STATE_WORDS + room * REMEMBERED_WORDS,
        "places": RUN,
        "types": types,
        "own_stats": types * len(setup.own_stats),
        "first_variables": types * sizes["variable_count"],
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
        "slopes": 2 * words + tables * (words - 2 * sizes["strip"]),
        "distances": tables * cells,
        "goals": cells + 1,
        "queue": max(cells, room),
    }


def by_cell(terrain: Terrain, rows: bytes, border: int) -> np.ndarray:
    inside = np.frombuffer(rows, np.uint8).reshape(terrain.height, terrain.width)
    return np.pad(inside, 1, constant_values=border).ravel()


def cells_to_next(flags: np.ndarray) -> np.ndarray:
    """For each place, how far on the first flag is, or else the end."""
    places = np.arange(len(flags))
    return np.minimum.accumulate(np.where(flags, places, len(flags))[::-1])[::-1] - places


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
    if block.header["has_cover"]:
        rightward, leftward = cells_to_next(hides), cells_to_next(hides[::-1])[::-1]
        block.array("cells_to_cover")[:] = np.append(rightward, leftward)
    if block.header["most_guides"]:
        block.array("slowness")[:] = np.array([each.slowness for each in grounds])[ground_of_cell]
    block.array("boxes")[:] = [box for each in setup.regions for box in each.rectangles]
    block.array("region_starts")[1:] = np.cumsum([len(each.rectangles) for each in setup.regions])
    block.array("plotted_x")[:] = block.array("plotted_y")[:] = FAR_AWAY << RUN_BITS
    block.array("places")[:] = PLACES


def lay_types(arena: Arena, setup: Setup) -> None:
    block, count = arena.block, len(setup.types)
    stats = [
        {"max_damage": each.stats.get("damage", 0), "carry": 1, "fighter": each.is_fighter}
        | dict(each.stats)
        for each in setup.types
    ]
    for name in TYPE.names or ():
        arena.lay(block.array("types")[name], [each.get(name, 0) for each in stats])
    arena.lay(block.array("own_stats"), [n for each in setup.types for n in each.own_stats])
    for row, each in zip(
        block.array("first_variables").reshape(count, -1), setup.types, strict=True
    ):
        arena.lay(row[: len(each.variables)], each.variables)
    for index, each in enumerate(setup.types):
        block.array("recipes").reshape(count, count)[index, list(each.makes)] = True
        block.array("skills")[index::count][list(each.abilities)] = True
    squads = block.array("squads").reshape(2, count)
    squads[:] = NO_SQUAD
    for index, squad in enumerate(setup.squads):
        if squad.role == NO_ROLE and squad.side < NEUTRAL:
            squads[squad.side, squad.type] = index


def lay_arrivals(arena: Arena, setup: Setup) -> None:
    block, placements = arena.block, setup.placements
    arrivals, units = block.array("arrivals")[:-1], block.array("units")[: len(placements)]
    columns = zip(*[arrival_of(who, each) for who, each in enumerate(placements)], strict=True)
    for name, column in zip(ARRIVAL.names or (), columns, strict=False):
        arena.lay(arrivals[name], column)
        if name in ("time", "most") and ranges_of(column):
            block.header["has_drawn_arrivals"] = True
    # A result lists even the units that never arrive.
    units["id"], units["side"], units["type"] = arrivals["unit"], arrivals["side"], arrivals["type"]
    block.array("timetable")[:] = np.lexsort((arrivals["region"] != NO_REGION, arrivals["time"]))
    block.array("ordinals")[:] = arrivals["unit"]


def arrival_of(who: int, placement: Placement) -> tuple[float, ...]:
    place, load = placement.place, placement.options.get("load")
    where = (place, 0, 0) if isinstance(place, int) else (NO_REGION, place.x.low, place.y.low)
    what = placement.side, placement.type, placement.role, placement.squad, placement.hp
    count = placement.headcount or Headcount(who, 1, 1)
    headcount = count.first, count.least, count.most
    return who, placement.arrival, *where, *what, load.low if load else 0, *headcount
