"""Draws scenarios that use every form of the grid world."""

from grid.grid_games import drawn

FIGHTERS = ("Worker", "Light", "Heavy", "Ranged", "Walker", "Turret", "Mortar", "Odd")
WINS = (
    "win blue when any(blue where in Zone) for {long} ticks",
    "win red when any(red where in Zone) for {short} ticks",
    "win red when count(blue where fighter) <= 1 for {long} ticks",
    "win blue when count(red where is Base) == 0",
    "win red when elapsed > 700 ticks and hp(red) > hp(blue)",
    "win blue when any(blue where busy == 7 ticks and x > 3) for 1 tick",
)


def tree(rng, leaves, depth=3):
    if depth == 0 or (depth < 3 and rng.random() < 0.5):
        return rng.choice(leaves)
    children = ", ".join(tree(rng, leaves, depth - 1) for _ in range(rng.randint(1, 4)))
    return f"{rng.choice(['sequence', 'selector'])} {{ {children} }}"


def leaves_for(rng, width, height):
    leaves = [
        *("AttackClosestEnemy", "AttackClosestBase", "MoveToClosestAllies", "Rush", "Idle"),
        *("CheckForAllies", "Within(Zone)", "InRange(Foe)", "Busy(Foe, 2 ticks)"),
        *("Retreat(Foe)", "Retreat(Pal)", "Enter(Zone)", "Enter(Gate)", "Approach(Foe)"),
        f"Visit({rng.randrange(width)}, {rng.randrange(height)})",
        f"Pause({rng.choice([1, 7, 63, 64, 65, 128, 300])} ticks)",
    ]
    return leaves + [f"After({rng.randint(1, 900)} ticks)"] * 4 * (rng.random() < 0.2)


def side(rng, name, cells):
    lines = [f"place {rng.choice([*FIGHTERS, 'Base'])} at {cells.pop()}" for _ in range(2)]
    lines.append(f"place {rng.choice(FIGHTERS)} at {cells.pop()} hp {rng.randint(1, 30)}")
    if rng.random() < 0.5:
        lines.append(f"place {rng.randint(1, 3)} {rng.choice(FIGHTERS)} in Gate")
    if rng.random() < 0.5:
        where = rng.choice(["in Gate", "in Zone", f"at {rng.choice(cells)}"])
        waves = f"after {rng.randint(1, 600)} ticks every {rng.randint(1, 500)} ticks times 3"
        lines.append(f"place {rng.choice(FIGHTERS)} {where} {waves}")
    return f"side {name} {{ {', '.join(lines)}, control {name.title()}Plan }}"


def mission(rng):
    width, height = rng.randint(5, 10), rng.randint(5, 10)
    cells = [(x, y) for y in range(height) for x in range(width)]
    rng.shuffle(cells)
    rows, (gate_x, gate_y) = [["."] * width for _ in range(height)], cells[0]
    for mark in "Z" * rng.randint(1, 4) + "#" * rng.choice([0, len(cells) // 5, len(cells) // 3]):
        x, y = cells.pop()
        rows[y][x] = mark
    times = f"move {rng.choice([1, 64, 70])} ticks, attack {rng.choice([1, 64, 130])} ticks"
    holds = {"long": rng.randint(100, 1200), "short": rng.randint(1, 60)}
    parts = [
        drawn(rows),
        'region Zone on "Z"',
        f"region Gate = ({gate_x}, {gate_y})..({min(gate_x + 1, width - 1)}, {gate_y})",
        f"unit Odd {{ hp 9, damage 1, range 2, {times} }}",
        f"limit {rng.randint(1500, 2500)} ticks",
        rng.choice([*WINS, "\n".join(WINS[:3]), "", ""]).format(**holds),
    ]
    for name in ("blue", "red"):
        kind, body = (
            rng.choice(["tree", "reactive tree"]),
            tree(rng, leaves_for(rng, width, height)),
        )
        parts += [f"{kind} {name.title()}Plan {{ {body} }}", side(rng, name, cells)]
    return "\n".join(parts)
