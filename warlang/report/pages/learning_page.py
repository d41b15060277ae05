"""The page of dynamic scripting."""

from collections.abc import Sequence
from pathlib import PurePath

from warlang.compiler.wording import plural
from warlang.games.learning import LearnedRule, Learning
from warlang.report.pages.template import Fact, Page, Table
from warlang.report.plots import run_plots as plots
from warlang.report.plots.charts import embedded


def learning_page(learning: Learning) -> Page:
    episodes, encounters = learning.wins.shape
    window = f"last {plural(learning.window, 'encounter')}"
    facts = [
        Fact("Win ratio", f"{learning.win_ratio:.2f}", f"in an episode's {window}"),
        Fact("Episodes", f"{episodes:,}", f"of {plural(encounters, 'encounter')}"),
        Fact("Time", f"{learning.seconds:,.1f} s", plural(learning.encounters, "game")),
    ]
    caption = f"Over the {window}, as a mean over episodes."
    return Page(
        PurePath(learning.file).name,
        f"Dynamic scripting for {learning.side} against {learning.against}, "
        f"with seed {learning.seed}",
        facts,
        tables=[rules_table(n, *each) for n, each in enumerate(learning.rules.items(), start=1)],
        plots=[
            embedded("win-ratio", caption, plots.learning_figure(learning)),
            *plots.weight_plots(learning.weights, "At the end of an episode, on average."),
        ],
        leads_with_plots=True,
    )


def rules_table(number: int, role: str, rules: Sequence[LearnedRule]) -> Table:
    rows = [
        [rule.name, f"{rule.weight:,.1f}", f"{rule.drawn:.0%}", f"{rule.fired:.0%}"]
        for rule in sorted(rules, key=lambda rule: -rule.weight)
    ]
    caption = "The shares of encounters in which a rule was in the script, and gave an order."
    headings = ("Rule", "Weight", "Drawn", "Fired")
    return Table(f"rules-{number}", f"Rules of {role}", caption, headings, rows)
