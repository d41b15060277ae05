"""Starts or resumes a study, from a question to the files in its folder."""

import io
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from operator import index
from os import PathLike, fspath
from os.path import lexists
from typing import Any

import numpy as np
from attrs import asdict, evolve, field, frozen
from attrs.converters import optional

from warlang.compiler.model import Overrides
from warlang.games.lineups import as_played
from warlang.games.playing import Scheduler
from warlang.games.results import REASONS
from warlang.games.seeds import chosen, series_of
from warlang.games.teams import Entrant
from warlang.games.values import split_list
from warlang.grammar.problems import WarError
from warlang.runs import names
from warlang.runs.destination import ANOTHER_FOLDER, Destination
from warlang.runs.folder import Folder, FolderError, log
from warlang.runs.request import Loader, is_seed
from warlang.runtime.worlds.game import NO_WINNER
from warlang.storage.files import digest_of
from warlang.studies.games import ENDING, Games, places_of, play_here, play_on_cluster
from warlang.studies.outcome import Study
from warlang.version import VERSION
from warlang.views import RENDERERS

DEFAULT_GAMES = 10_000
MOST_ROWS = 10_000_000
MOST_CONTROLS = 32
SAVE_SECONDS, MOST_SAVING_SHARE = 1.0, 0.02


@frozen
class Question:
    """All that settles a study's results, with the file. What is left open has its default."""

    games: int | None = field(default=None, converter=optional(index))
    control: Sequence[Entrant] = ()
    against: Sequence[Entrant] = ()
    vary: Mapping[str, str] = field(factory=dict)
    constants: Mapping[str, str] = field(factory=dict)
    side: str | None = None
    jitter: int | None = None
    seed: int | None = field(default=None, converter=optional(index), validator=is_seed)

    def to_json(self) -> dict[str, Any]:
        """Controllers that have no name to find them by must be given again."""
        found = asdict(self, recurse=False)
        for key in ("control", "against"):
            are_named = all(isinstance(each, str | PathLike) for each in found[key])
            found[key] = list(map(fspath, found[key])) if are_named else None
        return found

    def continuing(self, stored: Mapping[str, Any]) -> "Question":
        """Whatever is not asked for now is as it was."""
        earlier: dict[str, Any] = {
            **{key: list(map(str, stored[key] or ())) for key in ("control", "against")},
            **{key: {n: str(v) for n, v in stored[key].items()} for key in ("vary", "constants")},
            **{key: stored[key] and int(stored[key]) for key in ("games", "jitter", "seed")},
            "side": stored["side"] and str(stored["side"]),
        }
        is_open = {key: getattr(self, key) in (None, (), [], {}) for key in earlier}
        return evolve(self, **{key: each for key, each in earlier.items() if is_open[key]})


@frozen
class StudyOptions:
    """None of these changes a study's results."""

    workers: int | None = None
    scheduler: str | None = None
    progress: Callable[[int, int], object] | None = None  # the games played, and all
    has_page: bool = False


def games_of(load: Loader, question: Question, workers: int | None) -> Games:
    """Every mistake in the question is found here, before any game is played."""
    if both := sorted(question.vary.keys() & question.constants.keys()):
        raise WarError(f"`{both[0]}` cannot be both set and varied")
    ranges = {n: f"[{t}]" if len(split_list(t)) > 1 else t for n, t in question.vary.items()}
    model = load(Overrides(question.constants, ranges=ranges, settles=True))
    if not model.setup.ranges and len(question.control) < 2:
        hint = "hint: try `--vary NAME=1..9`, or in the file, `let NAME = 6 in 1..9`"
        raise WarError(f"{model.name} has no constant with a range to study\n{hint}")
    if len(question.control) > MOST_CONTROLS:
        raise WarError(f"a study takes at most {MOST_CONTROLS} controllers")
    first = series_of(model, chosen(question.seed), question.jitter, is_held_out=True)
    count = DEFAULT_GAMES if question.games is None else question.games
    schedule = Scheduler(model).schedule(
        question.side, question.control or None, question.against, first, count, workers
    )
    opponents, controls, _ = schedule.shape
    if (rows := opponents * controls * count) > MOST_ROWS:
        raise WarError(f"this study has {rows:,} games in all, but the limit is {MOST_ROWS:,}")
    given = schedule.entries.names
    apart = [
        f"{n} ({given[: at + 1].count(n)})" if given.count(n) > 1 else n
        for at, n in enumerate(given)
    ]
    return Games(evolve(schedule, entries=evolve(schedule.entries, names=apart)))


def fingerprint(games: Games) -> str:
    """Equal for studies that have the same games, as far as the shorter goes."""
    one = games.part(0, 1)
    texts = [as_played(one.model, one.lineup(each)) for each in places_of(one).ravel().tolist()]
    return digest_of(repr([VERSION, texts, one.first, one.pairings.side, games.points[0].tolist()]))


def run_study(
    load: Loader, question: Question, destination: Destination | None, options: StudyOptions
) -> Study:
    """With no destination, nothing is kept."""
    if destination:
        with destination.reading_earlier() as record:
            question = question.continuing(record["question"]) if record else question
    games = games_of(load, question, options.workers)
    question = evolve(question, seed=games.schedule.first.series, games=games.schedule.count)
    if destination is None:
        return Study(games, play(games, None, options), None, question.to_json())
    needed = names.CHECKPOINT, names.GAMES, names.REPORT
    with destination.claimed(games.schedule.first.series, needed) as folder:
        mark = fingerprint(games)
        with folder.reading_record() as record:
            if record and record["fingerprint"] != mark:
                hint = f"give the same file and options as before, or {ANOTHER_FOLDER}"
                raise FolderError(folder.path, "this folder holds a different study", hint)
        folder.update_record(question=question.to_json(), fingerprint=mark, findings=None)
        study = Study(games, play(games, folder, options), folder.path, question.to_json())
        folder.publish({names.GAMES: study.csv_bytes()})
        folder.update_record(findings=study.summary())
        if options.has_page:
            folder.publish({names.REPORT: RENDERERS["page"](study)}, keep=[names.GAMES])
        return study


def play(games: Games, folder: Folder | None, options: StudyOptions) -> np.ndarray:
    """The endings of all the games. Those so far are saved now and then, and on any error."""
    opponents, controls, count = games.schedule.shape
    endings = np.zeros((controls, count, opponents), ENDING)
    done = saved = restore(folder, endings) if folder else 0
    due = time.monotonic() + SAVE_SECONDS

    def save() -> None:
        nonlocal due, saved
        if folder and done > saved:
            began = time.monotonic()
            np.savez(content := io.BytesIO(), endings=endings[:, :done])
            folder.write(names.CHECKPOINT, content.getvalue())
            took, saved = time.monotonic() - began, done
            due = time.monotonic() + max(SAVE_SECONDS, took / MOST_SAVING_SHARE)

    scheduler = options.scheduler
    parts = play_on_cluster(games, done, scheduler) if scheduler else play_here(games, done)
    try:
        with closing(parts):
            for part in parts:
                endings[:, done : done + part.shape[1]] = part
                done += part.shape[1]
                if time.monotonic() >= due:
                    save()
                if options.progress:
                    options.progress(endings[:, :done].size, endings.size)
    finally:
        save()
    return endings


def restore(folder: Folder, endings: np.ndarray) -> int:
    """Fill in the games that were saved, and return their number."""
    if not lexists(path := folder.path / names.CHECKPOINT):
        return 0
    try:
        with np.load(path, allow_pickle=False) as file:
            saved = file["endings"][:, : endings.shape[1]]
        is_sound = saved.dtype == ENDING and saved.shape[::2] == endings.shape[::2]
        known = {"winner": range(NO_WINNER, 2), "reason": range(len(REASONS))}
        if not (is_sound and all(np.isin(saved[key], each).all() for key, each in known.items())):
            raise ValueError("it does not fit the study")
    except Exception as error:  # A damaged archive can raise nearly anything.
        hint = "delete it, and `--resume` plays the games again"
        raise FolderError(path, f"this is damaged ({error})", hint) from None
    endings[:, : saved.shape[1]] = saved
    log.warning("%s of %s games are already played.", f"{saved.size:,}", f"{endings.size:,}")
    return saved.shape[1]
