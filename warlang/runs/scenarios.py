"""A run's other scenarios: how a command names them, their files, and the result in each."""

from collections.abc import Iterable, Sequence
from os import PathLike
from os.path import lexists
from pathlib import Path

from attrs import evolve, field, frozen

from warlang.compiler.frontend import load_model, model_from_text
from warlang.compiler.genetics.writer import fresh_names, scenario_text
from warlang.compiler.model import Model, Other
from warlang.compiler.scenarios import joined
from warlang.evolution.task import Task
from warlang.grammar import syntax
from warlang.grammar.characters import visible
from warlang.grammar.files import read_source
from warlang.grammar.printer import print_module
from warlang.grammar.source import Source, Span
from warlang.runs import names
from warlang.runs.assessment import Assessor, Comparison, HeldOut, pooled
from warlang.runs.destination import safe_name
from warlang.runs.folder import Folder
from warlang.runs.result_text import result_text
from warlang.runs.weakness import Weakness, weakness_of
from warlang.runtime.program.controller import Node

File = Model | str | PathLike[str]


@frozen
class Showing:
    """The result in one scenario, in games that the search never saw."""

    file: str
    is_trained: bool
    comparisons: tuple[Comparison, ...]
    model: Model = field(repr=False)
    team: Node = field(repr=False)  # in that model's productions

    @property
    def name(self) -> str:
        return visible(Path(self.file).name)

    @property
    def evolved(self) -> HeldOut:
        return pooled([each.evolved for each in self.comparisons if each.was_met])

    @property
    def own(self) -> HeldOut:
        return pooled([each.own for each in self.comparisons if each.was_met])

    def row(self) -> dict[str, object]:
        return {
            "file": self.file,
            "trained": self.is_trained,
            "win_ratio": self.evolved.win_ratio,
            "win_interval": list(self.evolved.interval),
            "fitness": self.evolved.fitness,
            "games": self.evolved.games,
            "own_win_ratio": self.own.win_ratio,
        }


def showings_of(task: Task, team: Node, games: int) -> tuple[Showing, ...]:
    """With so many games against each opponent in each scenario."""
    found = []
    for number in range(1 + len(task.model.others)):
        part, own = task.alone(number), task.team_in(number, team)
        comparisons = Assessor(part, games).comparisons(own)
        found.append(
            Showing(part.model.name, number < task.scenarios, comparisons, part.model, own)
        )
    return tuple(found)


def in_training_scenarios(showings: Sequence[Showing]) -> tuple[Comparison, ...]:
    return tuple(
        evolve(
            rows[0], evolved=pooled([n.evolved for n in rows]), own=pooled([n.own for n in rows])
        )
        for rows in zip(*(each.comparisons for each in showings if each.is_trained), strict=True)
    )


def weakest_in(task: Task, showings: Sequence[Showing]) -> Weakness | None:
    """In the scenario that it wins least, of those that it trained on."""
    number = min(range(task.scenarios), key=lambda each: showings[each].evolved.win_ratio)
    found = weakness_of(Assessor(task.alone(number), task.plan.test_games), showings[number].team)
    return found and evolve(found, condition=f"{found.condition} in {showings[number].name}")


def other_of(file: File, is_trained: bool) -> Other:
    if isinstance(file, Model):
        source, folder = Source(file.name, scenario_text(file)), Path()
    else:
        source, folder = read_source(Path(file)), Path(file).parent
    return Other(source, folder, is_trained, Span(Source(source.name, ""), 0, 0))


def with_others(model: Model, on: Iterable[File], test_on: Iterable[File]) -> Model:
    """Where files are given, they take the place of the block's `on` or `test on`."""
    given = [
        other_of(file, is_trained)
        for is_trained, files in ((True, on), (False, test_on))
        for file in files
    ]
    uses, texts = {each.is_trained for each in given}, {each.source.text for each in given}
    kept = [n for n in model.others if n.is_trained not in uses and n.source.text not in texts]
    return evolve(model, others=(*kept, *given))


def with_stored_others(model: Model, folder: Path) -> Model:
    """A run that goes on keeps the scenarios of a kind that it is not given again."""
    if not ((folder / names.SCENARIOS).is_dir() and (folder / names.RESOLVED).exists()):
        return model
    given = {each.is_trained for each in model.others}
    stored = [n for n in load_model(folder / names.RESOLVED).others if n.is_trained not in given]
    if not stored:
        return model
    # Its plan is narrowed to the scenarios that it has now, so it is checked afresh.
    fresh = model_from_text(scenario_text(model), model.name)
    return joined(evolve(fresh, others=(*model.others, *stored), constants=model.constants))


def file_names(model: Model) -> list[str]:
    """For each other scenario, a name that any file system takes, and tells from the rest."""
    taken: dict[str, None] = {}
    for other in model.others:
        taken[
            next(fresh_names(safe_name(Path(other.name).stem).replace(".", "_").lower(), taken))
        ] = None
    return [f"{each}.war" for each in taken]


def resolved_files(model: Model) -> dict[str, str]:
    """The text of each file that the search needs, by its name in a run's folder."""
    paths = [f"{names.SCENARIOS}/{name}" for name in file_names(model)]
    others, files, lines = list(zip(paths, model.others, strict=True)), {}, []
    for is_trained in (True, False):
        if listed := [syntax.Text(path) for path, each in others if each.is_trained == is_trained]:
            lines.append(syntax.On(is_trained, tuple(listed)))
    for path, each in others:
        files[path] = print_module(evolve(each.model.standalone, declarations=each.declarations))
    declarations = tuple(
        evolve(each, items=(*each.items, *lines)) if isinstance(each, syntax.Evolve) else each
        for each in model.standalone.declarations
    )
    return files | {
        names.RESOLVED: print_module(evolve(model.standalone, declarations=declarations))
    }


def write_resolved(folder: Folder, model: Model) -> None:
    for name, text in resolved_files(model).items():
        if not lexists(folder.path / name):
            folder.write(name, text)


def result_files(model: Model, showings: Sequence[Showing]) -> dict[str, str]:
    """Each other scenario with the result in charge."""
    return {
        f"{names.BEST_IN}/{name}": result_text(each.model, each.team)
        for name, each in zip(file_names(model), showings[1:], strict=False)
    }
