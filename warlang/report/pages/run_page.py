"""The page of a run: its result in games that the search never saw, and the other tactics."""

from collections.abc import Mapping, Sequence

from attrs import evolve

from warlang.compiler.genetics.typed_grammar import plan_of
from warlang.compiler.wording import plural
from warlang.report.pages.briefing_cards import side_by_side
from warlang.report.pages.listing import excerpt, highlighted
from warlang.report.pages.run_choices import choice_plots, choice_tables
from warlang.report.pages.run_replays import replays_of
from warlang.report.pages.run_tables import run_tables
from warlang.report.pages.template import Card, Code, Fact, Folded, Link, Page, Plot, Section, Spot
from warlang.report.plots import run_plots as plots
from warlang.report.plots.charts import MOST_POINTS, embedded, with_buttons
from warlang.report.replay import names
from warlang.runs.plans import Plans
from warlang.runs.run import Run
from warlang.runs.tactics import HeatMap, Tactics, tactics_of


def run_page(run: Run) -> Page:
    model, tactics = run.model, tactics_of(run)
    offered, side = replays_of(run, tactics), model.setup.sides[plan_of(model).side]
    return Page(
        names.file_name(model),
        f"Evolved for {side} by method {run.method}, with seed {run.seed}"
        + f" and {run.setting}" * bool(run.setting),
        run_facts(run),
        offered.replays,
        [*choice_tables(run, offered.choices), *run_tables(run, offered.held_out)],
        [*choice_plots(run, offered.choices), *run_plots(run, tactics, offered.tactics)],
        source=highlighted(excerpt(run.source)),
        caution=run.caution,
        sections=[plans_section(run.plans, offered.cards)] if run.plans else [],
        later_sections=[] if run.plans else [Section("briefing", "", cards=offered.cards)],
    )


def plans_section(plans: Plans, cards: Sequence[Card]) -> Section:
    files = (Folded(f"Its controllers, in {e.file}", Code(highlighted(e.text)), []) for e in plans)
    cards = [evolve(card, file=file) for card, file in zip(cards, files, strict=True)]
    tables = side_by_side([each.briefing for each in plans])
    return Section("briefing", plans.verdict, (), tables, cards=cards)


def run_facts(run: Run) -> list[Fact]:
    facts = []
    if test := plots.held_out_of(run):
        remark = f"{names.interval(test.interval)}, in {plural(test.games, 'game')}"
        facts.append(Fact("Held-out win ratio", f"{test.win_ratio:.2f}", remark))
        facts.append(Fact("Held-out fitness", names.number(test.fitness)))
    if script := run.rules and run.rules.script_test:
        facts.append(Fact("Fixed script", f"{script.win_ratio:.2f}", "held-out, with no learning"))
    untested = "" if facts else "no game is held out"
    if aim := plan_of(run.model).aim:
        remark = f"hesitates {100 * run.hesitation.chance:g}%" if run.hesitation else ""
        facts.append(Fact("Aim", f"{aim:g}", remark))
    first_win = f"first win at {run.first_win:,}" if run.first_win else ""
    return [
        *facts,
        Fact("Training win ratio", f"{run.win_ratio:.2f}", untested),
        Fact("Training fitness", names.number(run.fitness)),
        *[Fact("Nodes", f"{run.nodes:,}")] * bool(run.team.children),
        Fact("Evaluations", f"{run.evaluations:,}", first_win),
        Fact("Time", f"{run.seconds:,.1f} s", plural(run.simulated, "game")),
    ]


def run_plots(run: Run, tactics: Tactics, links: Mapping[int, Link]) -> list[Plot]:
    found = [
        heat_map_plot(f"tactics-{number}", heat_map, tactics, links)
        for number, heat_map in enumerate(tactics.heat_maps, start=1)
    ]
    if tactics.trade_off:
        found.append(front_plot(run, tactics, links))
    thinning = " Each point stands for several generations." * (run.generations > MOST_POINTS)
    caption = f"Higher is better.{thinning}"
    if step := plots.last_step(run):
        caption += f" The last step is no generation's gain: it leads to {step}."
    found.append(embedded("fitness", caption, plots.history_figure(run)))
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
    points = {
        links[elite]: [tactics.by_elite[elite].measures[name] for name in tactics.trade_off]
        for elite in tactics.front
    }
    return with_buttons("front", caption, figure, points)
