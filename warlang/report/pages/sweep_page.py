"""The page of a sweep."""

from collections.abc import Sequence

from warlang.compiler.wording import plural
from warlang.report.pages.template import Fact, Page, Plot, Table
from warlang.report.plots import sweep_plots
from warlang.report.plots.charts import MOST_ROWS, embedded
from warlang.report.plots.sweep_plots import Setting
from warlang.report.replay import names
from warlang.sweeps.outcome import Sweep

MOST_SETTINGS_LISTED = 2_000
MOST_FACTS = 4


def sweep_page(sweep: Sweep) -> Page:
    settings = sweep_plots.settings_of(sweep)
    leaders = [best for (best,) in sweep_plots.by_file(sweep, 1).values()]
    facts = [leader_fact(each) for each in leaders[:MOST_FACTS]]
    return Page(
        ", ".join(dict.fromkeys(each.file for each in settings)),
        f"A sweep, with seed {sweep.seed}",
        [*facts, Fact("Runs", f"{len(sweep):,}", f"of {plural(len(settings), 'setting')}")],
        tables=[results_table(settings)],
        plots=plots_of(sweep, settings),
    )


def leader_fact(setting: Setting) -> Fact:
    row = setting.row
    ends = f"{names.interval(row.win_interval)}, " if row.win_interval else ""
    label = f"{'Best ' * bool(row.values)}{row.judged_on} win ratio"
    return Fact(label.capitalize(), f"{row.win_ratio:.2f}", ends + setting.name)


def results_table(settings: Sequence[Setting]) -> Table:
    headings = (
        "Setting", "Games", "Win ratio", "95% interval", "Against its file's best",
        "Mean fitness", "Runs", "Median first win",
    )  # fmt: skip
    rows = [
        [
            name,
            row.judged_on,
            f"{row.win_ratio:.2f}",
            names.interval(row.win_interval) if row.win_interval else "–",
            row.verdict or "–",
            names.number(row.mean_fitness),
            f"{row.runs:,}",
            f"{row.median_first_win:,}" if row.median_first_win else "–",
        ]
        for name, row in ((each.name, each.row) for each in settings[:MOST_SETTINGS_LISTED])
    ]
    caption = (
        "Figures are means over a setting's runs. The interval is of that mean, or for a lone run, "
        "of its games. "
        "The first win is in training, and counts evaluations."
    )
    if len(rows) < len(settings):
        caption += f" These are the first {len(rows):,} settings; results.csv has all."
    return Table("results", "Results", caption, headings, rows, text_columns=2)


def plots_of(sweep: Sweep, settings: Sequence[Setting]) -> list[Plot]:
    files = len({each.file for each in settings})

    def selection(most: int, count: int) -> str:
        return f" Only the best {most} of {count:,} settings are plotted." * (count > most)

    first_files = f" Only the first {sweep_plots.MOST_FILES} files are plotted."
    first_files *= files > sweep_plots.MOST_FILES
    wins = "The same figures as in the table." + selection(MOST_ROWS, len(settings))
    fitness = "Each file has its own scale." + selection(MOST_ROWS, len(settings) // files)
    progress = "Training figures flatter a result."
    progress += selection(len(sweep_plots.LINES), len(settings) // files)
    return [
        embedded("win-ratio", wins, sweep_plots.sweep_win_figure(sweep)),
        embedded("final-fitness", fitness + first_files, sweep_plots.sweep_fitness_figure(sweep)),
        embedded("progress", progress + first_files, sweep_plots.sweep_history_figure(sweep)),
    ]
