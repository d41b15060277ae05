"""The tables of a run's page."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from warlang.compiler.genetics.writer import branch_text, rule_names
from warlang.compiler.wording import plural
from warlang.evolution.methods.league.pairing import are_alike
from warlang.report.pages.listing import highlighted
from warlang.report.pages.template import Code, Link, Shaded, Table
from warlang.report.replay import names
from warlang.runs.assessment import HeldOut
from warlang.runs.findings import ratio
from warlang.runs.names import BEST_IN
from warlang.runs.rule_report import Change, RuleReport, RuleRow
from warlang.runs.run import Run
from warlang.runs.standings import Standings

MOST_CHAMPIONS = 16  # in a league's table
FIRST_CHANGES = (Change.CHANGED, Change.ADDED)


def run_tables(run: Run, links: Mapping[str, list[Link]]) -> list[Table]:
    """`links` lead to games against each opponent."""
    tables = [
        scenarios_table(run) if run.scenarios else None,
        opponents_table(run, links) if run.comparisons else None,
        worths_table(run) if run.worths else None,
        run.rules and rules_table(run, run.rules),
        run.rules and script_table(run, run.rules),
        run.league and league_table(run, run.league),
    ]
    return [table for table in tables if table and table.rows]


def figures(result: HeldOut) -> list[str]:
    ends = "exact" if result.is_exact else names.interval(result.interval)
    return [f"{result.win_ratio:.2f}", ends, names.number(result.fitness)]


def scenarios_table(run: Run) -> Table:
    rows = [
        [
            each.name,
            "yes" if each.is_trained else "no",
            *figures(each.evolved),
            f"{each.own.win_ratio:.2f}",
        ]
        for each in run.scenarios
    ]
    caption = (
        "The result in each scenario, against the opponents that the search met. The replays are "
        f"from the first, and the folder “{BEST_IN}” has the others with the result in charge. "
    )
    headings = ("Scenario", "Trained", "Win ratio", "95% interval", "Fitness", "File's own")
    caption += " ".join(run.model.notes)
    return Table("scenarios", "Each scenario", caption, headings, rows, text_columns=2)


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
    caption += " Each figure is over all the scenarios that it trained on." * bool(run.scenarios)
    caption += " “File's own” is the win ratio of the controllers that the file had."
    if len(links) < len(rows):
        caption += f" Only the {len(links)} hardest opponents have games to watch."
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


def rules_table(run: Run, report: RuleReport) -> Table:
    """What is new comes first, and then what did most harm."""
    texts = {
        (member, name): branch_text(run.model, rule)
        for member, base in run.controllers.items()
        for name, rule in zip(rule_names(run.model, base.node), base.node.children, strict=True)
    }

    def change(row: RuleRow) -> str | Code:
        words = row.change + f" from {row.ancestor}" * bool(row.ancestor)
        if row.change in FIRST_CHANGES:
            return Code(highlighted(texts[row.member, row.rule]), words)
        cost = f", by {row.cost:.2g} in fitness" if row.cost else ""
        return f"{words}: {row.reason}{cost}" if row.reason else words

    def rank(row: RuleRow) -> tuple[bool, float, bool]:
        return row.change not in FIRST_CHANGES, -(row.cost or 0), row.change is Change.DROPPED

    rows: list[list[str | Code]] = [
        [
            row.member,
            row.rule,
            change(row),
            "–" if row.fired is None else f"{row.fired:.0%}",
            "–" if row.win_ratio is None else f"{row.win_ratio:.2f}",
        ]
        for row in sorted(report.rows, key=rank)
    ]
    counts = Counter(row.change for row in report.rows)
    caption = (
        f"{', '.join(f'{counts[each]} {each}' for each in Change)}. "
        f"The figures are the share of {plural(report.games, 'held-out game')} in which a rule "
        "gave an order, and the win ratio in those. Harm is measured in the review's games."
    )
    headings = ("Of", "Rule", "Change", "Fired", "Win ratio")
    return Table("rules", "What became of each rule", caption, headings, rows, text_columns=3)


def script_table(run: Run, report: RuleReport) -> Table | None:
    if not (run.script and report.script_test):
        return None
    rows: list[list[str | Code]] = [
        [member, Code(highlighted(str(each)))] for member, each in run.script.items()
    ]
    caption = (
        f"The few rules that play best with no learning. They win {ratio(report.script_test)} of "
        "the held-out games. The menu above the map has a game of theirs, and saves them."
    )
    return Table("script", "The fixed script", caption, ("Of", "Rules"), rows, text_columns=2)


def league_table(run: Run, league: Standings) -> Table:
    champions = np.flatnonzero(league.is_champion)
    spaced = np.linspace(0, len(champions) - 1, min(len(champions), MOST_CHAMPIONS)).astype(int)
    chosen = {*champions[spaced].tolist(), league.result}
    shown = [
        n for n, is_champion in enumerate(league.is_champion) if not is_champion or n in chosen
    ]
    rows: list[list[str | Shaded]] = []
    for number, entrant in enumerate(shown, start=1):
        shares = league.wins[entrant, shown].tolist()
        cells: list[str | Shaded] = ["–" if np.isnan(each) else Shaded(each) for each in shares]
        rows.append(
            [f"{number}. {league.names[entrant]}{' ★' * (entrant == league.result)}", *cells]
        )
    caption = "The share of their training games that each row won against each column. "
    caption += "★ is the result, before it was simplified. " * (league.result is not None)
    caption += "The result is none of these. " * (league.result is None)
    if all(are_alike(each.setup) for each in run.model.training_models):
        caption += "A champion led the main search, and a challenger led a second one that keeps "
        caption += "starting afresh. Each is numbered by the generation at which it joined."
    else:
        caption += "Each side's champions are numbered by the generation at which they joined."
    if missing := len(league.names) - len(shown):
        caption += f" Not shown: {plural(missing, 'champion')}."
    headings = ("Entrant", *(f"v {number}" for number in range(1, len(shown) + 1)))
    return Table("league", "Who beats whom, in training", caption, headings, rows)
