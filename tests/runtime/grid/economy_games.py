"""Economy scenarios for tests. All have the same primitives, and so are compiled once."""

from grid.grid_games import evaluator_of, events_of

from warlang.compiler.frontend import model_from_text
from warlang.runtime.worlds.grid.events import Event

KIT = """
use economy
action Reap = harvest(closest(resources))
action Bring = deliver(closest(allies))
action Make(what: type) = make(what, (9, 0))
action Strike = attack(closest(enemies))
action Cross = approach((9, 0))
condition Senses = any(enemies) or any(resources)
tree Still { Idle }
tree Reaper { Reap }
tree Bringer { Bring }
tree Striker { Strike }
tree Maker(what: type) { Make(what) }
tree WorkerMaker = Maker(Worker)
reactive tree Miner { selector { Bring, Reap } }
reactive tree Crosser { selector { sequence { Senses, Strike }, Cross } }
reactive tree Duellist { Assault(Foe, 1) }
reactive tree Builder { Build(Barracks, 1, 0) }
reactive tree Saver { selector { Gather(1), Train(Heavy, 1), Train(Ranged, 1) } }
reactive tree Presser { Press(Foe, 12) }
reactive tree Forager { selector { Gather(1), Assault(Foe, 1) } }
"""
TREES = ["WorkerRush", "LightRush", "HeavyRush", "RangedRush", "Miner", "Crosser"]
TREES += ["Duellist", "Swarm", "Militia", "Horde", "Fortress"]


def economy_model(text):
    return model_from_text(f"{KIT}\n{text}")


def happenings(text, *kinds, seed=0):
    """(time, unit, first values) for each event of these kinds."""
    events = events_of(evaluator_of(economy_model(text)), seed)
    counts = {Event.LOAD: 1, Event.ARRIVAL: 3, Event.STRIKE: 4}
    return [
        (time, who, *values[: counts.get(kind, 2)])
        for time, kind, who, values in events
        if kind in kinds
    ]


def random_game(rng):
    """Its units are quick and cheap to make in some, so that many are made and die."""
    width, height = rng.randint(6, 14), rng.randint(6, 14)
    cells = [(x, y) for x in range(width) for y in range(height)]
    rng.shuffle(cells)
    walls = {cells.pop() for _ in range(rng.randrange(width))}
    rows = ["".join(".#"[(x, y) in walls] for x in range(width)) for y in range(height)]
    lines = ['map """', *rows, '"""', f"let UnitTable = {rng.randint(1, 3)}", "limit 4000 ticks"]
    lines += [f"clash {rng.choice(['both', 'random', 'alternate'])}", "fog" * rng.randrange(2)]
    is_swarm = rng.random() < 0.5
    if is_swarm:
        lines.append("unit Base { hp 300, cost 10, made_in 50 ticks, stores true, makes Worker }")
    for side in ("blue", "red"):
        types = ["Base", *rng.choices(["Base", "Worker", "Barracks", "Light"], k=rng.randrange(4))]
        lines += [f"side {side} {{", *(f"place {each} at {cells.pop()}" for each in types)]
        stock, tree = (500, "WorkerRush") if is_swarm else (rng.randrange(20), rng.choice(TREES))
        lines += [f"stock {stock}", f"control {tree}", "}"]
    places = [f"place Resource at {cells.pop()} load {rng.randint(1, 15)}" for _ in range(4)]
    return "\n".join([*lines, "resources {", *places, "}"])
