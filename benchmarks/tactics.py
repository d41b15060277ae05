"""Looks for the tactics of Masek et al. in the recorded games of evolved scenarios.

Give it `best.war` files from runs on one of the paper's maps. It counts only blue's wins.
"""

import argparse
from collections import Counter

import warlang
from warlang.games.recording import Recording
from warlang.runtime.worlds.grid.events import Event

BLUE, RED = 0, 1
GAP = {(0, y) for y in range(7, 12)}  # on the chokepoint map, with the cell at each end


def signs(recording: Recording) -> dict[str, bool]:
    setup = recording.model.setup
    kinds = [(each.side, setup.types[each.type].name) for each in setup.placements]
    heavy, ranged = (BLUE, "Heavy"), (BLUE, "Ranged")
    hp = [each.hp for each in setup.placements]
    cells: dict[int, tuple[int, int]] = {}
    dealt: Counter[tuple[int, str]] = Counter()  # to fighters
    aimed_at: Counter[tuple[int, str]] = Counter()
    red_losses, shots_past_gap = [], 0
    for _, kind, unit, values in recording.events.tolist():
        cell, victim = (int(values[0]), int(values[1])), int(values[2])
        if kind in (Event.ARRIVAL, Event.MOVE):
            cells[unit] = cell
        elif kind == Event.DEATH:
            del cells[unit]
            red_losses += [kinds[unit][1]] * (kinds[unit][0] == RED)
        elif kind == Event.STRIKE_ORDER and kinds[unit][0] == RED:
            aimed_at.update(kinds[other] for other in cells if cells[other] == cell)
        elif kind == Event.STRIKE and victim >= 0 and kinds[victim][1] != "Base":
            dealt[kinds[unit]] += hp[victim] - max(values[3], 0)
            hp[victim] = values[3]
            is_held = any(kinds[other] == heavy and cells[other] in GAP for other in cells)
            shots_past_gap += is_held and kinds[unit] == ranged
    survivors = {unit.type for unit in recording.result.units if unit.side == setup.sides[BLUE]}
    melee = kinds.count((RED, "Light")) + kinds.count((RED, "Heavy"))
    melee_losses = red_losses.count("Light") + red_losses.count("Heavy")
    return {
        "red's base falls before its fighters": red_losses[:1] == ["Base"],
        "the Ranged survives": "Ranged" in survivors,
        "red strikes at the Heavy more than at the Ranged": aimed_at[heavy] > aimed_at[ranged],
        "the Ranged deals more damage than the Heavy": dealt[ranged] > dealt[heavy],
        "the Ranged hits while the Heavy stands in the gap": shots_past_gap > 0,
        "no sniper lands a shot": dealt[RED, "Ranged"] == 0,
        "most of red's Light and Heavy units die": 2 * melee_losses > melee,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    recordings = [warlang.load(file).record() for file in parser.parse_args().files]
    found = [signs(each) for each in recordings if each.result.winner == "blue"]
    print(f"{len(found)} of {len(recordings)} win")
    for sign in found[0] if found else ():
        print(f"{sum(each[sign] for each in found):4}  {sign}")


if __name__ == "__main__":
    main()
