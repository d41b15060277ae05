"""The page of one game."""

from warlang.games.lineups import as_played
from warlang.games.recording import Recording
from warlang.report.pages.listing import excerpt, highlighted
from warlang.report.pages.template import Fact, Page, Replay, Replays
from warlang.report.replay import names
from warlang.report.replay.data import MOST_NODES_SHOWN, game_data, packed, scene_data


def game_page(recording: Recording) -> Page:
    model, setup, result = recording.model, recording.model.setup, recording.result
    data = game_data(recording, None, MOST_NODES_SHOWN)
    length = f"after {names.duration(setup, result.ticks)}"
    facts = [Fact("Winner", result.winner or result.verdict, length)]
    for index, side in enumerate(setup.sides):
        left = [unit.hp for unit in result.units if unit.side == side]
        ever = sum(unit["side"] == index for unit in data["units"])
        count = f"{len(left):,}" if data["notice"] else f"{len(left):,} of {ever:,}"
        facts.append(Fact(f"Left of {side}", count, f"with {sum(left):,} hp"))
    if model.plan and result.fitness is not None:
        whose = f"of {setup.sides[model.plan.side]}"
        facts.append(Fact("Fitness", names.number(result.fitness), whose))
    return Page(
        names.file_name(model),
        "One game" + f", with seed {result.seed}" * (result.seed is not None),
        facts,
        Replays(setup, packed(scene_data(setup)), [Replay("", "Replay", packed(data))]),
        source=highlighted(excerpt(as_played(model, recording.lineup)))
        if model.standalone.declarations
        else None,
    )
