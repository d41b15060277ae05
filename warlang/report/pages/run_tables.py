"""The tables of a run's page."""

from collections.abc import Mapping

import numpy as np

from warlang.compiler.wording import plural
from warlang.report.pages.listing import highlighted
from warlang.report.pages.template import Code, Link, Shaded, Table
from warlang.report.replay import names
from warlang.runs.assessment import HeldOut
from warlang.runs.rule_report import RuleReport, RuleRow
from warlang.runs.run import Run
from warlang.runs.standings import Standings

MOST_CHAMPIONS = 16  # in a league's table


def run_tables(run: Run, links: Mapping[str, list[Link]]) -> list[Table]:
    """`links` lead to games against each opponent."""
    tables = [
        opponents_table(run, links) if run.comparisons else None,
        worths_table(run) if run.worths else None,
        run.rules and rules_table(run.rules),
        run.league and league_table(run.league),
    ]
    return [table for table in tables if table and table.rows]


def figures(result: HeldOut) -> list[str]:
    ends = "exact" if result.is_exact else names.interval(result.interval)
    return [f"{result.win_ratio:.2f}", ends, names.number(result.fitness)]


def opponents_table(run: Run, links: Mapping[str, list[Link]]) -> Table:
    rows: list[list[str | list[Link]]] = [
        [
            each.opponent + " (never met)" * (not each.was_met),
            *figures(each.evolved),
            f"{each.own.win_ratio:.2f}",
            links.get(each.opponent, []),
        ]
        for each in run.comparisons
    ]
    if all(each.evolved.is_exact for each in run.comparisons):
        title, caption = "Games", "Nothing is random, so there is one game against each opponent."
    else:
        title, games = "Held-out games", plural(run.comparisons[0].evolved.games, "game")
        caption = f"{games} against each opponent, which the search never saw."
    caption += " “File's own” is the win ratio of the controllers that the file had."
    headings = ("Against", "Win ratio", "95% interval", "Fitness", "File's own", "Watch")
    return Table("opponents", title, caption, headings, rows)


def worths_table(run: Run) -> Table:
    rows: list[list[str | Code]] = [
        [each.member, Code(highlighted(each.text)), *figures(each.without)] for each in run.worths
    ]
    games = plural(run.worths[0].without.games, "held-out game")
    caption = f"The result with that one branch taken out, in {games}."
    headings = ("Of", "Without the branch", "Win ratio", "95% interval", "Fitness")
    return Table("worths", "What each branch is worth", caption, headings, rows, text_columns=2)


def rules_table(report: RuleReport) -> Table:
    rows = [
        [
            row.member,
            row.rule,
            change_of(row),
            "–" if row.fired is None else f"{row.fired:.0%}",
            "–" if row.win_ratio is None else f"{row.win_ratio:.2f}",
        ]
        for row in report.rows
    ]
    games = plural(report.games, "held-out game")
    caption = f"The share of {games} in which a rule gave an order, and the win ratio in those."
    headings = ("Of", "Rule", "Change", "Fired", "Win ratio")
    return Table("rules", "What became of each rule", caption, headings, rows, text_columns=3)


def change_of(row: RuleRow) -> str:
    if row.ancestor:
        return f"{row.change} from {row.ancestor}"
    return f"{row.change}: {row.reason}" if row.reason else str(row.change)


def league_table(league: Standings) -> Table:
    champions = np.flatnonzero(league.is_champion)
    spaced = np.linspace(0, len(champions) - 1, min(len(champions), MOST_CHAMPIONS)).astype(int)
    shown = [*np.flatnonzero(np.logical_not(league.is_champion)), *champions[spaced]]
    rows: list[list[str | Shaded]] = []
    for number, entrant in enumerate(shown, start=1):
        shares = league.wins[entrant, shown].tolist()
        cells: list[str | Shaded] = ["–" if np.isnan(each) else Shaded(each) for each in shares]
        rows.append([f"{number}. {league.names[entrant]}", *cells])
    caption = (
        "The share of their training games that each row won against each column. "
        "A champion is named after the generation at which it joined."
    )
    if len(spaced) < len(champions):
        caption += f" These are {len(spaced)} of the {len(champions):,} champions."
    headings = ("Entrant", *(f"v {number}" for number in range(1, len(shown) + 1)))
    return Table("league", "Who beats whom, in training", caption, headings, rows)
