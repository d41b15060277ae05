"""The part of a run's page that shows the values that it chose, and what others would give."""

from collections.abc import Sequence

from warlang.compiler.wording import plural
from warlang.report.pages.run_tables import figures
from warlang.report.pages.template import Link, Plot, Table
from warlang.report.plots.charts import with_buttons
from warlang.report.plots.run_plots import cost_figure
from warlang.report.replay import names
from warlang.runs.run import Run


def choice_tables(run: Run, links: Sequence[Link]) -> list[Table]:
    if not (found := run.alternatives):
        return []
    has_cost = found.cost_name is not None
    rows: list[list[str | list[Link]]] = [
        [
            each.text + " ★" * each.is_result,
            *[names.number(each.cost or 0)] * has_cost,
            *figures(each.result),
            [Link(link.game, "watch")],
        ]
        for each, link in zip(found.listed, links, strict=True)
    ]
    caption = "The values that won most for each cost" if has_cost else "The values that did best"
    caption += " in training" + ", under the result's controllers" * bool(run.team.children)
    caption += f". ★ is the result. Each has played {plural(found.listed[0].result.games, 'game')}"
    headings = ("Values", *["Cost"] * has_cost, "Win ratio", "95% interval", "Fitness", "Watch")
    title = "What each cost buys" if has_cost else "The best values"
    return [Table("choices", title, f"{caption} that the search never saw.", headings, rows)]


def choice_plots(run: Run, links: Sequence[Link]) -> list[Plot]:
    if not ((found := run.alternatives) and found.cost_name):
        return []
    points = {
        link: (each.cost or 0, each.result.win_ratio)
        for each, link in zip(found.listed, links, strict=True)
    }
    caption = "Pick a point to replay it, and to save it."
    return [with_buttons("cost", caption, cost_figure(found), points)]
