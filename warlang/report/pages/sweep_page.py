"""The page of a sweep."""

from collections.abc import Sequence

from warlang.compiler.wording import plural
from warlang.report.pages.listing import highlighted
from warlang.report.pages.template import Code, Fact, Folded, Page, Plot, Table
from warlang.report.plots import sweep_plots
from warlang.report.plots.charts import MOST_ROWS, embedded
from warlang.report.plots.sweep_plots import Setting
from warlang.report.replay import names
from warlang.runs.names import BEST, REPORT
from warlang.sweeps.jobs import MOST_PAGES
from warlang.sweeps.outcome import SPENT, Sweep, SweepRun

MOST_LISTED = 2_000  # settings, and runs
MOST_CHARACTERS = 300_000  # of all the runs' texts
CAUTIONS = {"worse_than_own": "worse", "is_own": "the same one"}
SPENT_HEADINGS = ("Evaluations", "Search games", "Finishing games", "Seconds")
MOST_FACTS = 4


def sweep_page(sweep: Sweep, is_in_folder: bool) -> Page:
    """Only in the sweep's own folder can it link to the files of its runs."""
    settings = sweep_plots.settings_of(sweep)
    leaders = [best for (best,) in sweep_plots.by_file(sweep, 1).values()]
    facts = [leader_fact(each) for each in leaders[:MOST_FACTS]]
    return Page(
        ", ".join(dict.fromkeys(each.file for each in settings)),
        f"A sweep, with seed {sweep.seed}",
        [*facts, Fact("Runs", f"{len(sweep):,}", f"of {plural(len(settings), 'setting')}")],
        tables=[results_table(settings), runs_table(settings, is_in_folder)],
        plots=plots_of(sweep, settings),
    )


def leader_fact(setting: Setting) -> Fact:
    row = setting.row
    ends = f"{names.interval(row.win_interval)}, " if row.win_interval else ""
    label = f"{'Highest ' * bool(row.values)}{row.judged_on} win ratio"
    doubt = ", which is not clearly best" * row.verdict.startswith("highest")
    return Fact(label.capitalize(), f"{row.win_ratio:.2f}", ends + setting.name + doubt)


def spent_cells(spent: Sequence[float]) -> list[str]:
    return [*(f"{each:,.0f}" for each in spent[:-1]), f"{spent[-1]:,.1f}"]


def results_table(settings: Sequence[Setting]) -> Table:
    headings = (
        "Setting", "Verdict", "Win ratio", "95% interval", "Games", "Mean fitness", "Runs",
        "Median first win", *SPENT_HEADINGS,
    )  # fmt: skip
    rows = [
        [
            name,
            row.verdict or "–",
            f"{row.win_ratio:.2f}",
            names.interval(row.win_interval) if row.win_interval else "–",
            row.judged_on,
            names.number(row.mean_fitness),
            f"{row.runs:,}",
            f"{row.median_first_win:,}" if row.median_first_win else "–",
            *spent_cells([row.spent[name] for name in SPENT]),
        ]
        for name, row in ((each.name, each.row) for each in settings[:MOST_LISTED])
    ]
    caption = (
        "Figures are means over a setting's runs. The interval is of that mean, or for a lone run, "
        "of its games. "
        "A verdict compares a setting with the highest of its file: p is the chance of so large a "
        "gap if the settings were really alike, and below 0.05 the gap is taken to be real. "
        "The first win is in training, and counts evaluations. "
        "Finishing games confirm, simplify and test a result."
    )
    if len(rows) < len(settings):
        caption += f" These are the first {len(rows):,} settings; results.csv has all."
    return Table("results", "Results", caption, headings, rows, text_columns=2)


def runs_table(settings: Sequence[Setting], is_in_folder: bool) -> Table:
    runs = [(each.name, run) for each in settings for run in each.runs]
    rows: list[list[str | Folded]] = []
    room = MOST_CHARACTERS
    for name, run in runs[:MOST_LISTED]:
        room -= len(run.source)
        code = Code(highlighted(run.source)) if room >= 0 else None
        title = run.out.name if run.out else f"{name}, run {run.repeat}"
        rows.append(
            [
                Folded(title, code, files_of(run) if is_in_folder else ()),
                f"{run.win_ratio:.2f}",
                names.interval(run.win_interval) if run.win_interval else "–",
                names.number(run.judged_fitness),
                str(run.seed),
                *spent_cells([run.spent(name) for name in SPENT]),
                next((words for key, words in CAUTIONS.items() if run.summary.get(key)), "–"),
            ]
        )
    headings = "Run", "Win ratio", "95% interval", "Fitness", "Seed", *SPENT_HEADINGS
    caption = (
        f"Open a run to read its result. The first {MOST_PAGES} have a page with replays. For "
        "another's, give its folder to `warc evolve FILE --resume --out`."
    )
    if len(rows) < len(runs):
        caption += f" These are the first {len(rows):,} runs; results.csv has all."
    return Table("runs", "Runs", caption, (*headings, "Beside the file's controller"), rows)


def files_of(run: SweepRun) -> list[str]:
    out = run.out
    return [f"{out.name}/{name}" for name in (REPORT, BEST) if out and (out / name).is_file()]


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
