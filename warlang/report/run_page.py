"""The page of a run: its result in games that the search never saw, and the other tactics."""

from collections.abc import Mapping

from attrs import evolve

from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.wording import plural
from warlang.report import names, plots
from warlang.report.charts import MOST_POINTS, embedded
from warlang.report.listing import highlighted, scenario_html
from warlang.report.page import Code, Fact, Link, Page, Plot, Spot, Table
from warlang.report.run_replays import replays_of
from warlang.runs.assessment import HeldOut
from warlang.runs.rule_report import RuleRow
from warlang.runs.run import Run
from warlang.runs.tactics import HeatMap, Tactics, tactics_of

POINT_SIZE = 0.05  # of a front's button, as a share of the plot's width


def run_page(run: Run) -> Page:
    model, tactics = run.model, tactics_of(run)
    offered, side = replays_of(run, tactics), model.setup.sides[plan_of(model).side]
    tables = opponents_table(run, offered.held_out), worths_table(run), rules_table(run)
    return Page(
        names.file_name(model),
        f"Evolved for {side} by method {run.method}, with seed {run.seed}",
        run_facts(run),
        offered.replays,
        [table for table in tables if table.rows],
        run_plots(run, tactics, offered.tactics),
        source=scenario_html(model),
    )


def run_facts(run: Run) -> list[Fact]:
    facts = []
    if (test := run.test) and not test.is_exact:
        remark = f"{names.interval(test.interval)}, in {plural(test.games, 'game')}"
        facts.append(Fact("Held-out win ratio", f"{test.win_ratio:.2f}", remark))
        facts.append(Fact("Held-out fitness", names.number(test.fitness)))
    untested = "" if facts else "no game is held out"
    first_win = f"first win at {run.first_win:,}" if run.first_win else ""
    return [
        *facts,
        Fact("Training win ratio", f"{run.win_ratio:.2f}", untested),
        Fact("Training fitness", names.number(run.fitness)),
        Fact("Nodes", f"{run.nodes:,}"),
        Fact("Evaluations", f"{run.evaluations:,}", first_win),
        Fact("Search time", f"{run.seconds:,.1f} s", plural(run.simulated, "game")),
    ]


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
    games = plural(run.worths[0].without.games if run.worths else 0, "held-out game")
    caption = f"The result with that one branch taken out, in {games}."
    headings = ("Of", "Without the branch", "Win ratio", "95% interval", "Fitness")
    return Table("worths", "What each branch is worth", caption, headings, rows, text_columns=2)


def rules_table(run: Run) -> Table:
    rows = [
        [
            row.member,
            row.rule,
            change_of(row),
            "–" if row.fired is None else f"{row.fired:.0%}",
            "–" if row.win_ratio is None else f"{row.win_ratio:.2f}",
        ]
        for row in (run.rules.rows if run.rules else ())
    ]
    games = plural(run.rules.games if run.rules else 0, "held-out game")
    caption = f"The share of {games} in which a rule gave an order, and the win ratio in those."
    headings = ("Of", "Rule", "Change", "Fired", "Win ratio")
    return Table("rules", "What became of each rule", caption, headings, rows, text_columns=3)


def change_of(row: RuleRow) -> str:
    if row.ancestor:
        return f"{row.change} from {row.ancestor}"
    return f"{row.change}: {row.reason}" if row.reason else str(row.change)


def run_plots(run: Run, tactics: Tactics, links: Mapping[int, Link]) -> list[Plot]:
    found = [
        heat_map_plot(f"tactics-{number}", heat_map, tactics, links)
        for number, heat_map in enumerate(tactics.heat_maps, start=1)
    ]
    if tactics.trade_off:
        found.append(front_plot(run, tactics, links))
    thinning = " Each point stands for several generations." * (run.generations > MOST_POINTS)
    found.append(embedded("fitness", f"Higher is better.{thinning}", plots.history_figure(run)))
    caption = f"The share of its training games that a candidate won.{thinning}"
    found.append(embedded("win-ratio", caption, plots.win_ratio_figure(run)))
    return found + plots.weight_plots(plots.stated_weights(run), "As the result states them.")


def heat_map_plot(
    name: str, heat_map: HeatMap, tactics: Tactics, links: Mapping[int, Link]
) -> Plot:
    figure = plots.heat_map_figure(heat_map, tactics)
    plot = embedded(name, "Pick a cell to replay its fittest tactic, and to save it.", figure)
    # Only now that it is drawn is its layout known.
    area = figure.axes[0].get_position()
    width, height = area.width / len(heat_map.across.labels), area.height / len(heat_map.up.labels)
    spots = [
        Spot(
            links[cell.elite], area.x0 + cell.column * width,
            1 - area.y0 - (cell.row + 1) * height, width, height,
        )
        for cell in heat_map.cells
    ]  # fmt: skip
    return evolve(plot, spots=spots)


def front_plot(run: Run, tactics: Tactics, links: Mapping[int, Link]) -> Plot:
    assert tactics.trade_off is not None
    figure = plots.front_figure(run, *tactics.trade_off)
    caption = (
        "Of the elites that win at least half as often as the best, no other beats these on both "
        "measures. Pick one to replay it."
    )
    plot, spots = embedded("front", caption, figure), []
    to_shares = figure.axes[0].transData + figure.transFigure.inverted()
    height = POINT_SIZE * figure.get_figwidth() / figure.get_figheight()
    for elite in tactics.front:
        x, y = to_shares.transform([tactics.by_elite[elite].measures[n] for n in tactics.trade_off])
        spots.append(Spot(links[elite], x - POINT_SIZE / 2, 1 - y - height / 2, POINT_SIZE, height))
    return evolve(plot, spots=spots)
