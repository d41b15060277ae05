"""The page of a run: its result in games that the search never saw, and the other tactics."""

from collections.abc import Mapping

from attrs import evolve

from warlang.api.scenario import Scenario
from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.genetics.writer import member_names, scenario_text
from warlang.compiler.wording import plural
from warlang.games.recording import MOST_EVENTS_SHOWN
from warlang.report import names, plots
from warlang.report.charts import MOST_POINTS, embedded
from warlang.report.listing import scenario_html
from warlang.report.page import Fact, Link, Page, Plot, Replay, Replays, Spot
from warlang.report.replay import Origin, game_data, packed, scene_data
from warlang.runs.names import BEST, WINNER
from warlang.runs.run import Run
from warlang.runs.tactics import HeatMap, Tactics, tactics_of
from warlang.runtime.program.controller import Node

# All the tactics of a page share these, which bounds both its size and the time to write it.
TACTIC_EVENTS = 2_400_000


class Library:
    """The replays of a page, and the files that they are played from."""

    def __init__(self, run: Run) -> None:
        self.scenario, self.seed = Scenario(run.model), run.seed
        assignments, members = plan_of(run.model).lineups[0].assignments, member_names(run.model)
        self.evolved = {
            index: members[each.controller]
            for index, each in enumerate(assignments)
            if isinstance(each.controller, int)
        }
        self.games: list[Replay] = []
        self.files: dict[str, str] = {}

    def add(self, group: str, title: str, file: str, source: str, team: Node, most: int) -> int:
        name = file.rpartition("/")[2]
        self.files[name] = source
        recording = self.scenario.record(seed=self.seed, team=team, most_events=most)
        origin = Origin(self.evolved, name, f"warc run {file} --seed {self.seed}")
        self.games.append(Replay(group, title, packed(game_data(recording, origin))))
        return len(self.games) - 1

    def replays(self) -> Replays:
        setup = self.scenario.model.setup
        return Replays(setup, packed(scene_data(setup)), self.games, packed(self.files))


def run_page(run: Run) -> Page:
    model, library, tactics = run.model, Library(run), tactics_of(run)
    library.add("The result", "The result", BEST, run.source, run.team, MOST_EVENTS_SHOWN)
    if winner := run.fittest_winner:
        source = scenario_text(model, winner.team)
        library.add(
            "The result", "The fittest winner", WINNER, source, winner.team, MOST_EVENTS_SHOWN
        )
    links = {}
    for elite, tactic in tactics.by_elite.items():
        title = f"{tactic.file.rpartition('/')[2]}: {tactic.figures}"
        most = min(TACTIC_EVENTS // len(tactics.by_elite), MOST_EVENTS_SHOWN)
        group = "Other tactics, with their figures in training"
        links[elite] = Link(
            library.add(group, title, tactic.file, tactic.source(model), tactic.team, most), title
        )
    side = model.setup.sides[plan_of(model).side]
    return Page(
        names.file_name(model),
        f"Evolved for {side} by method {run.method}, with seed {run.seed}",
        run_facts(run),
        library.replays(),
        plots=run_plots(run, tactics, links),
        source=scenario_html(model),
    )


def run_facts(run: Run) -> list[Fact]:
    facts = []
    if test := run.test:
        remark = f"{names.interval(test.interval)}, in {plural(test.games, 'game')}"
        facts.append(Fact("Held-out win ratio", f"{test.win_ratio:.2f}", remark))
        facts.append(Fact("Held-out fitness", names.number(test.fitness)))
    facts.append(Fact("Training win ratio", f"{run.win_ratio:.2f}"))
    facts.append(Fact("Training fitness", names.number(run.fitness)))
    if run.first_win:
        facts.append(Fact("First win", f"{run.first_win:,}", "evaluations in"))
    return [
        *facts,
        Fact("Evaluations", f"{run.evaluations:,}", plural(run.simulated, "game")),
        Fact("Search time", f"{run.seconds:,.1f} s", plural(run.generations, "generation")),
    ]


def run_plots(run: Run, tactics: Tactics, links: Mapping[int, Link]) -> list[Plot]:
    found = [
        heat_map_plot(f"tactics-{number}", heat_map, tactics, links)
        for number, heat_map in enumerate(tactics.heat_maps, start=1)
    ]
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
