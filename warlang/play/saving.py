"""A saved game, and the folder that a session's games and learned weights go to."""

from itertools import count
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from attrs import evolve

from warlang.compiler.check.names import mentions
from warlang.compiler.model import Model
from warlang.games.lineups import played_module
from warlang.grammar import syntax
from warlang.grammar.printer import print_module
from warlang.grammar.problems import WarError
from warlang.play.game import CommandedGame, Order, Time
from warlang.runtime.evaluation.lineup import Lineup
from warlang.storage.files import write_atomically

DEFAULT_PARENT = Path("plays")
MOST_BYTES = 1 << 25
Seed = Annotated[str, msgspec.Meta(pattern=r"^[0-9]{1,33}\Z")]  # too long for a number in JSON


class SavedGame(msgspec.Struct, kw_only=True):
    format: Literal[1]
    file: str
    about: str
    side: str
    seed: Seed
    time: Time
    is_over: bool
    orders: list[Order]
    scenario: str  # with the controllers and the weights that played


def saved_text(game: CommandedGame, about: str) -> bytes:
    scenario = game.orders.scenario
    saved = SavedGame(
        format=1,
        file=Path(scenario.name).name.encode(errors="replace").decode(),
        about=about,
        side=scenario.setup.sides[game.side],
        seed=str(game.seed),
        time=game.time,
        is_over=game.is_over,
        orders=game.log[: game.given],
        scenario=scenario_with(scenario, game.lineup),
    )
    return msgspec.json.encode(saved)


def read_saved(path: Path) -> SavedGame:
    with path.open("rb") as file:
        content = file.read(MOST_BYTES)
    try:
        return msgspec.json.decode(content, type=SavedGame)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise WarError(f"{path}: this is not a game that `warc play` saved: {error}") from None


def scenario_with(model: Model, lineup: Lineup) -> str:
    """The rule bases that it replaces are left out, or they would pile up from day to day."""
    module = played_module(model, lineup)

    def mentioned(module: syntax.Module) -> set[str]:
        return {name.text for each in module.declarations for name, _ in mentions(each)}

    replaced = mentioned(model.standalone) - mentioned(module)
    kept = [
        each
        for each in module.declarations
        if not (isinstance(each, syntax.Rules) and each.name.text in replaced)
    ]
    return print_module(evolve(module, declarations=tuple(kept)))


class Folder:
    """It is made when there is first something to keep, and is never one that has files already."""

    def __init__(self, path: Path | None) -> None:
        if path and path.exists() and not (path.is_dir() and not any(path.iterdir())):
            raise WarError(f"{path}: this is in use\nhint: name a new or empty folder with `--out`")
        self.path = path

    def write(self, stem: str, name: str, content: str | bytes) -> Path:
        self.path = self.path or self.made(stem)
        self.path.mkdir(parents=True, exist_ok=True)
        write_atomically(self.path / name, content)
        return self.path / name

    def made(self, stem: str) -> Path:
        DEFAULT_PARENT.mkdir(exist_ok=True)
        paths = (DEFAULT_PARENT / f"{stem}-{number}" for number in count(1))
        while True:
            try:
                (path := next(paths)).mkdir()
            except FileExistsError:
                continue
            return path
