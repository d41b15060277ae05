"""Random stats, terrains and abilities. Scenarios with the same rules share their machine code."""

from grid.grid_games import drawn

NUMBERS = ("hp", "armour", "ammo", "mood", "x", "damage", "max_hp")
CONSTANTS = ("0", "1", "2", "0.5", "3", "999999999999999")


def number(rng, units, depth=2):
    """`units` are the prefixes of an attribute, where "" is the candidate's."""
    if not depth or rng.random() < 0.25:
        return rng.choice([rng.choice(CONSTANTS), *[rng.choice(units) + rng.choice(NUMBERS)] * 2])
    first, second = (number(rng, units, depth - 1) for _ in range(2))
    return rng.choice([
        f"({first} {rng.choice('+-*')} me.mood * {second})",
        f"({first} / me.ammo)",
        f"min({first}, {second})",
        f"(if {condition(rng, units, depth - 1)} then {first} else {second})",
        f"count({rng.choice(['allies', 'enemies'])} where {condition(rng, ['', 'me.'], 0)})",
    ])  # fmt: skip


def condition(rng, units, depth=1):
    unit = rng.choice(units)
    simple = [f"{unit}pinned", f"{unit}in_sight", f"{unit.removesuffix('.')} in Woods"]
    simple += ["elapsed >= me.ready", "chance(me.luck)", f"{unit}hp > {number(rng, units, 0)}"]
    if not depth or rng.random() < 0.5:
        return rng.choice(simple)
    return (
        f"({rng.choice(simple)} {rng.choice(['and', 'or not'])} {condition(rng, units, depth - 1)})"
    )


def effect(rng, victims, side, depth=2):
    """It changes the hit points only of `victims`, and loops only over `side`."""
    units = [*victims, "me.", "Buddy."]
    unit, sign = rng.choice(units), rng.choice(["-=", "*=", "="])
    if not depth or rng.random() < 0.4:
        return rng.choice([
            f"{rng.choice(victims)}hp {rng.choice(['-=', '-=', '+=', '='])} {number(rng, units)}",
            f"{rng.choice(victims)}hp -= 1",
            f"{unit}{rng.choice(['ammo', 'mood'])} {sign} {number(rng, units)}",
            f"{unit}pinned = {condition(rng, units)}",
            f"{unit}ready = elapsed + 30 ticks",
        ])  # fmt: skip
    if rng.random() < 0.5:
        first, second = (effect(rng, victims, side, depth - 1) for _ in range(2))
        return f"if {condition(rng, units)} {{ {first} }} else {{ {second} }}"
    body = effect(rng, [*victims, f"each{depth}."], side, depth - 1)
    return f"for each{depth} in {side} where {condition(rng, ['', 'me.'])} {{ {body} }}"


def random_rules(rng):
    """`Harm` touches only enemies' hit points, and `Help` only those of its own side."""

    def effects(victim, side):
        return "\n".join(effect(rng, [victim], side) for _ in range(2))

    return f"""use tactics
    stat armour = 0, stat luck = 1, stat reach = 1
    var ammo = 0, var mood = 1, var pinned = false, var ready = 0 ticks
    ability Harm(who: enemy) {{
      range me.reach, takes 7 ticks, needs {condition(rng, ["me.", "who."])} or me.ammo > 0
      {effects("who.", "enemies")}
    }}
    ability Help(who: ally) {{ range 2, takes me.move / 2, {effects("who.", "allies")} }}
    ability Rest {{ takes 9 ticks, me.pinned = not me.pinned }}
    on strike(who) {{ who.hp -= me.damage - who.armour, {effect(rng, ["who."], "enemies", 1)} }}
    target Friend: ally = lowest(allies, hp)
    condition Pinned(who: unit) = who.pinned
    win blue when any(red where pinned and in Woods) for 90 ticks
    evolve reactive tree for blue per type {{
      from Harm, Help, Rest, Attack, Flee, Enter, Nearest, Friend, Pinned, Idle
      fitness hp(blue) - hp(red) + sum(blue, mood)
      jitter 0
    }}
    reactive tree Plan {{ selector {{ Harm(Nearest), Help(Friend), Attack(Nearest), Rest }} }}
    """


def random_scenario(rng, rules):
    width, height = rng.randint(5, 14), rng.randint(3, 9)
    rows = [rng.choices(".#~wm", [12, 1, 1, 3, 3], k=width) for _ in range(height)]
    rows[0][:5], rows[-1][:3] = ".~wm.", "..."
    lines = [drawn(rows), f"region All = (0, 0)..({width - 1}, {height - 1})"]
    for name, letter in (("Water", "~"), ("Woods", "w"), ("Mud", "m")):
        slows = f"slows {rng.choice([1, 1.5, 2, 9.9, 100])}"
        parts = [
            "blocks movement" if letter == "~" else slows,
            *["blocks sight"] * rng.randint(0, 1),
        ]
        lines.append(f'terrain {name} on "{letter}" {{ {", ".join(parts)} }}')
    for name in "ABC":
        stats = [f"hp {rng.randint(1, 9)}", f"sight {rng.randint(1, 6)}"]
        stats += [
            f"{each} {rng.choice([-1, 0, 1, 2.5, 4])}" for each in ("armour", "reach", "ammo")
        ]
        stats += [
            f"luck {rng.choice([0, 0.5, 1, 1])}",
            *[f"move {rng.randint(1, 12)} ticks"] * (name != "C"),
        ]
        stats += [f"damage 1..{rng.randint(1, 3)}, range 2, attack 7 ticks"] * rng.randint(0, 1)
        stats.append(f"can {', '.join(rng.sample(['Harm', 'Help', 'Rest'], rng.randint(1, 3)))}")
        lines.append(f"unit {name} {{ {', '.join(stats)} }}")
    for side in ("blue", "red"):
        places = "place A in All, place random(0..2) B in All, place C in All after 40 ticks"
        lines.append(f"side {side} {{ {places}, control Plan }}")
    return "\n".join([rules, *lines, *["fog"] * rng.randint(0, 1), "limit 900 ticks"])
