"""From a file, a run's folder or a saved game to a session: who plays which side, against whom."""

from collections.abc import Callable, Mapping
from itertools import takewhile
from os import PathLike
from pathlib import Path

from attrs import evolve, frozen

from warlang.api.scenario import Scenario, Value
from warlang.compiler.frontend import UNCHANGED, load_model, model_from_text
from warlang.compiler.model import Model, Overrides
from warlang.games.playing import default_opponents, names_in_charge
from warlang.games.seeds import Game, chosen
from warlang.games.teams import Entrant, assigned, side_index, teams_of
from warlang.games.values import as_texts
from warlang.grammar.files import read_source
from warlang.grammar.problems import WarError
from warlang.grammar.source import Source
from warlang.play.saving import Folder, read_saved
from warlang.play.session import Contender, Session
from warlang.runs.names import BEST, RESOLVED
from warlang.runtime.evaluation.lineup import with_side_of


def start(
    source: Scenario | str | PathLike[str],
    *,
    side: str | None = None,
    controller: Entrant | None = None,
    against: Entrant | None = None,
    seed: int | None = None,
    set: Mapping[str, Value] | None = None,
    out: str | PathLike[str] | None = None,
) -> Session:
    """Open a scenario, a run's folder or a saved game. Nothing is written unless `out` is given.

    By default the person faces what was evolved or what learns, and otherwise has the side that
    would evolve. `controller` commands those of the person's units that have no order.
    """
    asked = Request(side, controller, against, seed, Overrides(as_texts(set)))
    folder = None if out is None else Folder(Path(out))
    if isinstance(source, Scenario):
        if set:
            raise ValueError("`set` is for a file; give it to `load` instead")
        return seated(source.model, asked, None, folder)
    return opened(Path(source), asked, folder, load_model)


@frozen
class Request:
    side: str | None = None
    controller: Entrant | None = None
    against: Entrant | None = None
    seed: int | None = None
    overrides: Overrides = UNCHANGED


def opened(
    path: Path, asked: Request, folder: Folder | None, load: Callable[[Path, Overrides], Model]
) -> Session:
    if path.is_dir():
        if not (path / BEST).is_file():
            raise WarError(f"{path}: this folder has no {BEST}, so it is not a run's")
        model = evolve(load(path / BEST, asked.overrides), name=path.resolve().name)
        return seated(model, asked, path / RESOLVED, folder)
    if path.suffix.lower() != ".json":
        return seated(load(path, asked.overrides), asked, None, folder)
    if asked != Request():
        raise WarError(f"{path}: a saved game has its own side, controllers, seed and constants")
    saved = read_saved(path)
    model = evolve(model_from_text(saved.scenario, str(path)), name=Path(saved.file).name)
    stated = [[Contender(names_in_charge(model, model.lineup, n), model.lineup)] for n in range(2)]
    side = side_index(model, saved.side)
    session = Session(
        model, side, stated[side], stated[1 - side], int(saved.seed), folder, saved.about
    )
    try:
        session.resume(saved)
    except WarError as error:
        raise WarError(f"{path}: this game cannot be played again: {error}") from None
    return session


def seated(model: Model, asked: Request, before: Path | None, folder: Folder | None) -> Session:
    """If the model is a run's result, `before` is the file that the run began with."""
    evolved, seed = side_index(model, None), chosen(asked.seed)
    about = opening_comment(read_source(before) if before else model.standalone.source)
    learners = {each.side for each in model.lineup.assignments if each.learning}
    faced = evolved if before else model.learner if len(learners) == 1 else None
    side = 1 - faced if asked.side is None and faced is not None else side_index(model, asked.side)
    given = [(side, asked.controller), (1 - side, asked.against), (evolved, before)]
    model, teams = teams_of(model, [each for _, each in given if each])
    lineup = model.lineup
    if Game.of(seed).opponent:
        (met,) = default_opponents(model, evolved, Game.of(seed), is_series=False)
        lineup = with_side_of(model.setup, lineup, met.lineup, 1 - evolved)
    names = [f"the file's {names_in_charge(model, lineup, n)}" for n in range(2)]
    names[evolved] = "the evolved plan" if before else names[evolved]
    sides = [[Contender(name, lineup)] for name in names]
    for (index, entrant), team in zip([each for each in given if each[1]], teams, strict=True):
        found = assigned(model, lineup, index, team, fixed=True)
        if entrant is before:
            sides[index].append(Contender("the file's controller", found))
        else:
            sides[index].insert(0, Contender(team.name, found))
    return Session(model, side, sides[side], sides[1 - side], seed, folder, about)


def opening_comment(source: Source) -> str:
    """Its first paragraph, which usually says what the scenario is about."""
    lines = source.text.lstrip().splitlines()
    comment = takewhile(lambda line: line.startswith("#") and line.strip("# "), lines)
    return " ".join(line.strip("# ") for line in comment)
