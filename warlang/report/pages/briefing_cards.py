"""The part of a page that briefs one plan, or several side by side."""

from collections.abc import Callable, Sequence

import numpy as np

from warlang.briefing.briefing import Briefing
from warlang.briefing.contrasts import force_words, measured, median, stated_measures
from warlang.briefing.sentences import about, label_of, order_of_falls
from warlang.compiler.wording import plural
from warlang.games.recording import MOST_EVENTS_SHOWN, Recording
from warlang.games.statistics import wilson_interval
from warlang.report.pages.briefing_figures import map_figure, timeline_figure
from warlang.report.pages.template import (
    Card,
    Fact,
    Link,
    Page,
    Plot,
    Replay,
    Replays,
    Section,
    Table,
)
from warlang.report.replay import names
from warlang.report.replay.data import MOST_NODES_SHOWN, game_data, packed, scene_data

# It adds a game to the page's, under a title, and gives its number among them.
Offering = Callable[[Briefing, int, str], int]


def cards_of(briefings: Sequence[Briefing], offer: Offering) -> list[Card]:
    """Their maps have one scale, and so have their timelines."""
    horizon, cards = max(each.horizon for each in briefings), []
    corners = np.concatenate([each.tracks.extent for each in briefings])
    extent = np.array([corners.min(axis=0), corners.max(axis=0)])
    for number, each in enumerate(briefings, 1):
        games = {"typical": each.typical_game}
        if each.lost and each.lost_game not in (None, each.typical_game):
            games["lost" if each.lost.winner else "drawn"] = each.lost_game or 0
        links = [
            Link(offer(each, game, f"{each.name}: a {kind} game"), f"Watch a {kind} game")
            for kind, game in games.items()
        ]
        source = f"From {plural(len(each.tracks.games), 'game')}. Wide arrows are taken most."
        doing = "What most of each group is doing."
        plots = [
            Plot(f"map-{number}", source, map_figure(each, extent)),
            Plot(f"phases-{number}", doing, timeline_figure(each, horizon)),
        ]
        title, apart = f"{each.name}: {each.headline}", each.apart_from(briefings)
        cards.append(Card(title, facts_of(each), apart, each.sentences, plots, links))
    return cards


def facts_of(briefing: Briefing) -> list[Fact]:
    results, (short, usual, long) = briefing.results, briefing.lengths
    facts, is_exact = [], results.seed is None
    for label, count in (("Wins", results.wins), ("Loses", results.losses)):
        interval = "" if is_exact else names.interval(wilson_interval(count, len(results)))
        facts.append(Fact(label, f"{count / len(results):.2f}", interval))
    spread = f"8 in 10 from {short:,} to {long:,}" * (short < long)
    return [*facts, Fact("Lasts", names.duration(briefing.setup, usual), spread)]


def briefing_page(briefing: Briefing) -> Page:
    results, games = briefing.results, list[Replay]()

    def offer(_: Briefing, game: int, title: str) -> int:
        recording = Recording.of(results.schedule, MOST_EVENTS_SHOWN, int(results.places[game]))
        games.append(Replay("", title, packed(game_data(recording, None, MOST_NODES_SHOWN))))
        return len(games) - 1

    section = Section("briefing", "", cards=cards_of([briefing], offer))
    replays = Replays(briefing.setup, packed(scene_data(briefing.setup)), games)
    subtitle = f"How {briefing.setup.sides[briefing.side]} plays, in {plural(len(results), 'game')}"
    return Page(names.file_name(results.model), subtitle, [], replays, sections=[section])


def side_by_side(briefings: Sequence[Briefing]) -> list[Table]:
    if len(briefings) < 2:
        return []
    columns = [traits_of(each) for each in briefings]
    rows = [[name, *(each[name] for each in columns)] for name in columns[0]]
    rows = [row for row in rows if row[0] != "Force" or len(set(row[1:])) > 1]
    caption = (
        "All meet the same held-out games. Win ratios have 95% intervals, and times are medians. "
        "Spread is the units' mean distance from their centre."
    )
    headings = ["", *(each.name for each in briefings)]
    return [Table("side-by-side", "Side by side", caption, headings, rows, len(headings))]


def traits_of(briefing: Briefing) -> dict[str, str]:
    wins, _, lasts = facts_of(briefing)
    attack, spreads = median(briefing.first_attacks), briefing.spreads
    own = briefing.tracks.groups_of(briefing.side)
    size, unit = (1, "cells") if briefing.setup.terrain else (1000, "km")
    return {
        "Way": briefing.headline,
        "Wins": wins.value + f" ({wins.remark})" * bool(wins.remark),
        "Lasts": lasts.value,
        "Force": force_words(briefing),
        "First attack": about(briefing, attack) if attack < np.inf else "none",
        "Spread then": f"{median(spreads) / size:.1f} {unit}" if len(spreads) else "",
        "Destroys": ", then ".join(label_of(briefing, n) for _, n in order_of_falls(briefing)[:4]),
        "Units lost": f"{len(briefing.dead(*own)) / len(briefing.tracks.games):.1f}",
    } | {
        f"Measure {axis.name}": names.number(median(measured(briefing, place)))
        for place, axis in stated_measures(briefing.results.model).items()
    }
