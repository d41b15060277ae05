"""The page of a study. It is a list of sections, whose cells and buttons replay its games."""

import shlex
from collections.abc import Iterator, Sequence

import numpy as np

from warlang.briefing.briefing import Briefing
from warlang.compiler.genetics.writer import scenario_text
from warlang.compiler.wording import plural
from warlang.report.pages.briefing_cards import cards_of, side_by_side
from warlang.report.pages.listing import excerpt, highlighted
from warlang.report.pages.template import Fact, Link, Page, Replay, Replays, Section, Shaded, Table
from warlang.report.plots.charts import embedded
from warlang.report.plots.study_plots import curve_figure
from warlang.report.plots.sweep_plots import LINES
from warlang.report.replay import names
from warlang.report.replay.data import game_data, packed, scene_data
from warlang.studies.outcome import Study

MOST_FACTS, MOST_BRIEFINGS = 4, 8
MOST_CELLS = 150  # of all the heat maps, since each has a replay
LONGEST_SIDE = 7  # of a heat map
EVENTS_SHOWN, NODES_SHOWN = 40_000, 1_000  # of each replay


class Offers:
    """The games that the page can replay."""

    def __init__(self, study: Study) -> None:
        self.study, self.games = study, list[Replay]()
        self.numbers: dict[tuple[int, int, int], int] = {}

    def typical(self, control: int, points: np.ndarray, text: str = "") -> Link:
        """The first game at those points that ended as most of them did."""
        study = self.study
        games = np.flatnonzero(points.repeat(study.games.repeats)[: study.won.shape[1]])
        won = study.won[control, games]
        game, opponent = np.argwhere(won == (won.mean() >= 0.5))[0].tolist()
        link = self.link(control, int(games[game]), opponent)
        return Link(link.game, text or link.text)

    def link(self, control: int, game: int, opponent: int) -> Link:
        study = self.study
        if (control, game, opponent) not in self.numbers:
            recording = study.record(game, control, opponent, EVENTS_SHOWN)
            result = recording.result
            drawn = zip(study.model.setup.ranges, result.choices, strict=True)
            values = {each.name: each.text(choice) for each, choice in drawn}
            verdict = {study.side: "Won", None: "Drawn"}.get(result.winner, "Lost")
            title = ", ".join([f"{verdict}: game {game}", *map(" = ".join, values.items())])
            data = game_data(recording, None, NODES_SHOWN)
            data["command"] = self.command(control, opponent, result.seed, values)
            self.numbers[control, game, opponent] = len(self.games)
            self.games.append(Replay(study.controls[control], title, packed(data)))
        number = self.numbers[control, game, opponent]
        return Link(number, self.games[number].title)

    def command(self, control: int, opponent: int, seed: int | None, values: dict[str, str]) -> str:
        asked = self.study.question
        words = ["warc", "run", self.study.model.name, "--seed", str(seed or 0)]
        words += ["--side", self.study.side] * bool(asked["side"])
        for key, number in (("control", control), ("against", opponent)):
            if asked[key] is None:
                return ""
            words += [f"--{key}", asked[key][number]] if asked[key] else []
        settings = ({**asked["constants"], **values}).items()
        return shlex.join(
            [*words, *(word for each in settings for word in ("--set", "=".join(each)))]
        )


def study_page(study: Study) -> Page:
    offers, setup = Offers(study), study.model.setup
    sections = [
        *comparison_sections(study, offers),
        briefing_section(study, offers),
        *(controller_section(study, number, offers) for number in range(len(study))),
        *curve_sections(study),
    ]
    best = sorted(study, key=lambda each: -each.wins)[:MOST_FACTS]
    facts = [Fact(e.control, f"{e.win_ratio:.2f}", names.interval(e.win_interval)) for e in best]
    return Page(
        names.file_name(study.model),
        f"A study of {study.side}'s wins against {', '.join(study.opponents)}, "
        f"with seed {study.seed}",
        [*facts, Fact("Games", f"{study[0].games:,}", "of each plan" * (len(study) > 1))],
        Replays(setup, packed(scene_data(setup)), offers.games),
        sections=sections,
        source=highlighted(excerpt(scenario_text(study.model))),
    )


def strongest(study: Study, controls: Sequence[int]) -> list[int]:
    """The factors' numbers, by their shares for these controllers."""
    totals = {each.name: 0.0 for each in study.games.factors}
    for share in (share for number in controls for share in study[number].factors):
        totals[share.name] += share.total.value
    return np.argsort([-each for each in totals.values()], kind="stable").tolist()


def heat_map(study: Study, controls: Sequence[int], title: str, offers: Offers) -> Table:
    """Over the two strongest factors. Each cell has the best of these controllers there."""
    sample, pair = study.samples[0], strongest(study, controls)[:2]
    most = min(max(int((MOST_CELLS / (len(study) + 1)) ** 0.5), 2), LONGEST_SIDE)
    up, *across = sorted(pair, key=lambda n: -sample.factors[n].count)
    side = most if across else 2 * most
    row_of, columns = (
        sample.bins(up, side),
        sample.factors[across[0]].labels(most) if across else [],
    )
    column_of = sample.bins(across[0], most) if across else np.zeros_like(row_of)

    def cell(points: np.ndarray) -> str | Shaded:
        if not points.any():
            return "–"
        ratios = {n: study.samples[n].ratio(points) for n in controls}
        best = max(ratios, key=lambda n: ratios[n].value)
        link = offers.typical(best, points)
        link = Link(link.game, f"{ratios[best]}. {link.text}")
        if len(controls) == 1:
            return Shaded(ratios[best].value, link)
        rivals = (study.samples[n] for n in controls if n != best)
        is_sure = all(study.samples[best].beats(each, points) for each in rivals)
        return Shaded(ratios[best].value, link, study.controls[best] if is_sure else "close")

    rows = [
        [name, *(cell((row_of == y) & (column_of == x)) for x in range(len(columns) or 1))]
        for y, name in enumerate(sample.factors[up].labels(side))
    ]
    headings = [sample.factors[n].heading for n in (up, *across)]
    corner = " ↓ ".join(headings) + " →" * len(across)
    caption = "The win ratio, while any other constants vary. Click a cell to watch such a game."
    caption += " “Close” means that no plan is clearly best there." * (len(controls) > 1)
    title += f" by {' and '.join(sample.factors[n].name for n in (up, *across))}"
    return Table("heat-map", title, caption, [corner, *(columns or ["Win ratio"])], rows)


def comparison_sections(study: Study, offers: Offers) -> Iterator[Section]:
    if len(study) > 1:
        rows = [[each.control, str(each.overall), str(each.worst_tenth or "–")] for each in study]
        headings = "Plan", "Win ratio", "In its worst tenth"
        caption = (
            "Every plan played the same games. A worst tenth is the tenth of the ranges that "
            "suits that plan least. Brackets hold 95% intervals."
        )
        tables = [Table("plans", "Plans", caption, headings, rows)]
        if study.games.factors:
            tables.append(heat_map(study, range(len(study)), "The best plan", offers))
        sentences = [" ".join(study.comparison())]
        sentences += [f"{e.control} is best when `{e.best_when}`." for e in study if e.lead]
        yield Section("comparison", "Which plan is best where", sentences, tables)


def controller_section(study: Study, number: int, offers: Offers) -> Section:
    found, points = study[number], study.games.points
    tenth = f", and {found.worst_tenth} in its worst tenth" * bool(found.worst_tenth)
    sentences = [f"It wins {found.overall} of {plural(found.games, 'game')}{tenth}."]
    links = [offers.typical(number, np.ones(len(points), bool), "Watch a usual game")]
    if found.failure:
        failing = found.failure.condition.holds(points)
        links.append(offers.typical(number, failing, "Watch a game where it fails"))
    tables = []
    if found.factors:
        caption = (
            "Shares of the variance in the chance to win, with 95% intervals. “Alone” is Sobol's "
            "first-order index. “In all” is the total, which adds what it does with others."
        )
        rows = [
            [name, *(cell for e in shares for cell in (Shaded(e.value), names.interval(e[1:])))]
            for name, *shares in found.factors
        ]
        headings = "Constant", "Alone", "", "In all", ""
        tables = [Table("shares", "What decides", caption, headings, rows)]
        tables.append(heat_map(study, [number], "Wins", offers))
    return Section("findings", found.control, [*sentences, *found.sentences()], tables, links=links)


def briefing_section(study: Study, offers: Offers) -> Section:
    briefings = study.briefings[:MOST_BRIEFINGS]

    def offer(briefing: Briefing, game: int, _title: str) -> int:
        results = briefing.results
        opponent, control, index = results.schedule.position(int(results.places[game]))
        return offers.link(control, index, opponent).game

    sentences = [f"From the first {plural(len(briefings[0].results), 'game')} of the study."]
    sentences += [f"Only the first {MOST_BRIEFINGS} plans are briefed."] * (
        len(study) > len(briefings)
    )
    title = "How each plan plays" if len(study) > 1 else "How it plays"
    return Section(
        "briefing", title, sentences, side_by_side(briefings), cards=cards_of(briefings, offer)
    )


def curve_sections(study: Study) -> Iterator[Section]:
    factors = [study.games.factors[n] for n in strongest(study, range(len(study)))]
    notes = ["Each curve is a mean over the other constants, with its 95% interval."]
    if len(study) > len(LINES):
        notes.append(f"Only the first {len(LINES)} plans are plotted.")
    if factors:
        plots = [embedded(e.name, "", curve_figure(study, e.name)) for e in factors]
        yield Section("curves", "Each constant", notes, plots=plots)
