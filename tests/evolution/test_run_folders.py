"""`warc evolve` and its folder: nothing is lost, whatever happens to the run."""

import errno
import hashlib
import json
import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock

import warlang
from warlang.runs.folder import Folder
from warlang.runs.saving import save_result
from warlang.views import RENDERERS

EVOLVE = "evolve plain.war --no-report --out run"
# The command, with a checkpoint after every generation, which is sent a signal at its third.
SIGNALLED = """
import signal, sys
from warlang.cli import main
from warlang.evolution import driver

def step(self, step=driver.Driver.step):
    self.next_save = 0
    step(self)
    if self.tally.counts.generations == 3:
        signal.raise_signal(getattr(signal, sys.argv[1]))

signal.signal(signal.SIGINT, signal.default_int_handler)
driver.Driver.step = step
sys.exit(main(sys.argv[2:]))
"""


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def results(folder):
    """Without those that were set aside."""
    return {
        name: data
        for name, data in contents(folder).items()
        if name.suffix in (".war", ".csv") and "others" not in name.parts
    }


def test_best_war_replays_to_the_reported_fitness(warc):
    done = warc("evolve plain.war --seed 1 --evaluations 2000 --json")
    line = json.loads(done.stdout)
    assert {"fitness", "winner", "evaluations", "simulated", "seconds", "seed", "out"} <= set(line)
    replayed = warlang.loads(Path(line["out"], "best.war").read_text()).play()
    assert (replayed.fitness, replayed.winner) == (line["fitness"], line["winner"])
    assert Path(line["out"], "report.html").is_file()
    history = Path(line["out"], "history.csv").read_text().splitlines()
    assert history[0].startswith("generation,evaluations,") and history[-1].startswith("8,2000,")
    tactics = sorted(Path(line["out"], "tactics").iterdir())
    assert len({each.read_text().partition("\n")[2] for each in tactics}) == len(tactics) > 2
    for tactic in tactics:
        assert tactic.read_text().startswith(
            f"# training fitness {warlang.load(tactic).play().fitness},"
        )


def test_what_is_printed_is_war_text(warc, example):
    done = warc("evolve plain.war --seed 1 --evaluations 300 --no-report")
    assert "It does not win" in done.stdout and "seed 1" in done.stdout
    assert "Evolved" in warlang.loads(example("masek/plain") + done.stdout).trees


def test_a_winner_that_is_not_the_fittest_is_saved_too(warc, example):
    text = example("masek/plain").replace(
        "fitness ", "fitness -100 * (if won(blue) then 1 else 0) + "
    )
    Path("plain.war").write_text(text + "win blue when count(red) < 6\n")
    assert "winner.war" in warc(f"{EVOLVE} --seed 1 --evaluations 2000").stdout
    best, winner = (warlang.load(f"run/{name}.war").play() for name in ("best", "winner"))
    assert best.fitness > winner.fitness and best.winner != "blue" == winner.winner


def test_a_run_never_overwrites_another(warc):
    line = "evolve plain.war --seed 1 --evaluations 10 --json --no-report"
    first, second = (json.loads(warc(line).stdout)["out"] for _ in range(2))
    before = contents(first)
    refused = warc(f"{line} --out {first}")
    assert first != second and refused.returncode == 1 and "already holds a run" in refused.stderr
    assert contents(first) == before


def test_a_file_of_the_users_is_never_overwritten(warc):
    Path("best.war").write_text("mine")
    refused = warc("evolve plain.war --out .")
    assert refused.returncode == 1 and "would overwrite `best.war`" in refused.stderr
    assert Path("best.war").read_text() == "mine"


@pytest.mark.parametrize(
    "settings", ["--method gp --option population=25", "--option patience=300"]
)
def test_an_extended_run_is_the_same_as_one_that_had_the_budget(warc, settings):
    warc(f"evolve plain.war --no-report --out whole --seed 3 --evaluations 5000 {settings}")
    warc(f"{EVOLVE} --seed 3 --evaluations 1111 {settings} --workers 1")
    assert warc(f"{EVOLVE} --resume --evaluations 5000 --workers 2").returncode == 0
    assert results("run") == results("whole")
    assert warc(f"{EVOLVE} --resume").returncode == 0
    assert results("run") == results("whole")


def test_a_smaller_budget_never_cuts_a_run_back(warc):
    warc(f"{EVOLVE} --seed 3 --evaluations 900")
    before = results("run")
    for budget in ("--evaluations 100", "--evaluations 800", "--generations 1"):
        refused = warc(f"{EVOLVE} --resume {budget}")
        assert (refused.returncode, "has already had" in refused.stderr) == (1, True)
    assert results("run") == before


def test_resume_finds_the_latest_run(warc):
    assert "nothing here to resume" in warc("evolve plain.war --resume").stderr
    line = "evolve plain.war --json --no-report --generations"
    first, second = (json.loads(warc(f"{line} {more}").stdout) for more in ("1", "2 --resume"))
    assert (second["out"], second["seed"], second["generations"]) == (
        first["out"],
        first["seed"],
        2,
    )


@pytest.mark.parametrize("method", ["gp", "elites"])
def test_a_killed_run_resumes_to_the_same_result(warc, spawn, method):
    asked = f"--seed 2 --method {method} --evaluations 2000"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    words = f"SIGTERM {EVOLVE} {asked} --workers 2".split()
    process = spawn("-c", SIGNALLED, *words, env=environment)
    assert process.wait() != 0 and not Path("run/best.war").exists()
    assert Path("run/checkpoint.npz").exists()
    assert warc(f"{EVOLVE} --resume --workers 1").returncode == 0
    warc(f"evolve plain.war --no-report --out whole {asked}")
    assert results("run") == results("whole")


def test_ctrl_c_keeps_the_best_so_far(warc, spawn):
    words = f"SIGINT {EVOLVE} --seed 2 --evaluations 100000000 --json".split()
    process = spawn("-c", SIGNALLED, *words)
    line = json.loads(process.communicate()[0])
    assert process.returncode == 130 and line["ending"] == "interrupted"
    assert warlang.load("run/best.war").play().fitness == line["fitness"]
    budget = f"--evaluations {line['evaluations'] + 1000}"
    warc(f"{EVOLVE} --resume {budget}")
    warc(f"evolve plain.war --no-report --out whole --seed 2 {budget}")
    assert results("run") == results("whole")


def test_a_full_disk_loses_nothing(warc, monkeypatch):
    warc(f"{EVOLVE} --seed 1 --evaluations 1000")
    before, sync = contents("run"), os.fsync

    def sync_if_small(descriptor):
        if os.fstat(descriptor).st_size > 10_000:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        sync(descriptor)

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", sync_if_small)
        failed = warc(f"{EVOLVE} --resume --evaluations 2000")
    assert failed.returncode == 1 and "cannot save: No space left" in failed.stderr
    assert failed.stdout.startswith("tree Evolved")
    assert {n for n, data in contents("run").items() if before.get(n) != data} == {Path("run.json")}
    assert json.loads(warc(f"{EVOLVE} --resume --json").stdout)["evaluations"] == 2000


def forged(change):
    def forge(path):
        arrays = dict(np.load(path))
        change(arrays)
        np.savez(path, **arrays)

    return forge


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


DAMAGE = {
    "empty": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-100]),
    "one bit": flip_a_bit,
    "pickled": forged(lambda arrays: arrays.update(history=np.array([{}], object))),
    "production": forged(lambda arrays: arrays["search_current_nodes"]["production"].put(3, 999)),
    "children": forged(lambda arrays: arrays["search_current_nodes"]["children"].put(2, 999)),
    "starts": forged(lambda arrays: arrays["search_current_starts"].put(1, 10**9)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_checkpoint_is_refused_and_the_hint_works(warc, damage):
    warc(f"{EVOLVE} --seed 1 --evaluations 600")
    expected = results("run")
    DAMAGE[damage](Path("run/checkpoint.npz"))
    before = contents("run")
    refused = warc(f"{EVOLVE} --resume")
    assert refused.returncode == 1 and "the checkpoint is damaged" in refused.stderr
    assert contents("run") == before
    Path("run/checkpoint.npz").unlink()
    assert warc(f"{EVOLVE} --resume").returncode == 0 and results("run") == expected


@pytest.mark.parametrize("text", ["", "[]", "null", '{"format": 1}', '{"format": 99}'])
def test_a_damaged_record_is_refused(warc, text):
    warc(f"{EVOLVE} --seed 1 --evaluations 10")
    Path("run/run.json").write_text(text)
    refused = warc(f"{EVOLVE} --resume")
    assert refused.returncode == 1 and "run.json: this " in refused.stderr


def test_an_edited_scenario_is_refused_and_the_hint_works(warc, example):
    warc(f"{EVOLVE} --seed 1 --evaluations 600 --method gp --option mutation=0.8")
    Path("plain.war").write_text("# Only a comment.\n" + example("masek/plain"))
    assert warc(f"{EVOLVE} --resume").returncode == 0
    Path("plain.war").write_text(example("masek/plain").replace("3000 ticks", "2000 ticks"))
    before = contents("run")
    refused = warc(f"{EVOLVE} --resume")
    assert refused.returncode == 1 and "have changed since this run began" in refused.stderr
    assert contents("run") == before
    assert warc("evolve run/resolved.war --resume --out run --no-report").returncode == 0


def test_another_seed_cannot_resume_a_run(warc):
    warc(f"{EVOLVE} --seed 1 --evaluations 10")
    assert "has seed 1, so it cannot go on with 2" in warc(f"{EVOLVE} --resume --seed 2").stderr


def test_two_runs_cannot_share_a_folder(warc):
    warc(f"{EVOLVE} --seed 1 --evaluations 10")
    with FileLock("run/.lock"):
        refused = warc(f"{EVOLVE} --resume")
    assert refused.returncode == 1 and "another run is using this folder" in refused.stderr


@pytest.mark.skipif(os.name != "posix", reason="needs links")
def test_links_in_a_run_folder_never_lead_a_write_outside_it(warc):
    warc(f"{EVOLVE} --seed 1 --evaluations 600")
    expected = results("run")
    Path("mine").mkdir()
    for name in ("notes", "tactic-01.war", "tactic-12.war"):
        Path("mine", name).write_text("mine")
    shutil.rmtree("run/tactics")
    Path("run/tactics").symlink_to("../mine")
    for name in ("best.war", "report.html", ".lock"):
        Path("run", name).unlink(missing_ok=True)
        Path("run", name).symlink_to("../mine/notes")
    assert warc("evolve plain.war --out run --resume").returncode == 0
    assert list(contents("mine").values()) == [b"mine"] * 3 and results("run") == expected


@pytest.mark.parametrize("method", ["gp", "elites"])
def test_a_run_saved_by_the_first_release_still_resumes(warc, method):
    shutil.copytree(Path(__file__).with_name("saved") / method, "run")
    before = np.load("run/checkpoint.npz")["history"]
    done = warc("evolve run/resolved.war --out run --resume --generations 30 --no-report --json")
    after = np.genfromtxt("run/history.csv", None, delimiter=",", names=True)
    assert 0 < len(before) < len(after) == 30 and after[: len(before)].tolist() == before.tolist()
    line = json.loads(done.stdout)
    games = warlang.load("run/best.war").play_games(8, seed=line["seed"], training=True)
    assert line["fitness"] == pytest.approx(np.mean([game.fitness for game in games]))


def test_out_may_not_be_a_file(warc):
    assert "cannot use this folder" in warc("evolve plain.war --out plain.war").stderr


@pytest.mark.parametrize("command", ["evolve", "sweep", "grammar", "sample"])
def test_a_file_without_an_evolve_block_is_told_so(warc, example, command):
    Path("bare.war").write_text(example("masek/plain").partition("evolve tree")[0])
    refused = warc(f"{command} bare.war")
    assert refused.returncode == 1 and "no `evolve` block" in refused.stderr
    assert not Path("runs").exists()


def test_a_report_of_an_earlier_result_does_not_stay(warc, monkeypatch):
    monkeypatch.setitem(RENDERERS, "page", lambda run: f"of {run.evaluations} evaluations")
    warc("evolve plain.war --out run --seed 3 --evaluations 300")
    warc(f"{EVOLVE} --resume")
    assert Path("run/report.html").read_text() == "of 300 evaluations"
    warc(f"{EVOLVE} --resume --evaluations 600")
    assert not Path("run/report.html").exists()


@pytest.mark.parametrize("more", ["", "--evaluations 1200"])
def test_resuming_leaves_the_users_edits_and_files_alone(warc, caplog, more):
    warc(f"{EVOLVE} --seed 1 --evaluations 600")
    names = ("best.war", "winner.war", "tactics/tactic-09.war", "history.csv", "report.html")
    for name in (*names, "best.2.war", "resolved.war"):
        Path("run", name).write_text(f"my {name}")
    record = json.loads(Path("run/run.json").read_text())
    Path("run/run.json").write_text(json.dumps(record | {"note": "mine"}))
    for _ in range(2):
        line = json.loads(warc(f"{EVOLVE} --resume --json {more}").stdout)
    for name in (*names, "best.2.war", "resolved.war"):
        assert Path("run", name).read_text() == f"my {name}"
    assert json.loads(Path("run/run.json").read_text())["note"] == "mine"
    assert warlang.load("run/best.3.war").play().fitness == line["fitness"]
    assert "Ours is best.3.war" in caplog.text and not Path("run/best.4.war").exists()
    Path("run/best.war").unlink()
    warc(f"{EVOLVE} --resume")
    assert Path("run/best.war").exists() and not Path("run/best.3.war").exists()


def test_a_run_that_starts_again_sets_its_earlier_result_aside(plain, here, monkeypatch):
    monkeypatch.setattr("warlang.evolution.driver.PROGRESS_SECONDS", 0)
    asked = {"seed": 1, "evaluations": 3000, "out": "run", "report": False}
    first = plain.evolve(**asked)
    Path("run/checkpoint.npz").unlink()

    def press_ctrl_c(progress):
        if progress.generations == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        plain.evolve(**asked, resume=True, progress=press_ctrl_c)
    assert caught.value.run.fitness < first.fitness
    assert Path("run/best.war").read_text() == caught.value.run.source
    assert Path("run/others/best-3000.war").read_text() == first.source
    assert plain.evolve(**asked, resume=True).source == first.source


@pytest.mark.parametrize("ending", ["budget", "interrupted"])
def test_held_out_games_choose_nothing_and_no_result_is_lost(here, ending):
    folder = Folder(here, "run.json")
    for text, count, wins in (("a", 10, 0.9), ("b", 10, 0.5), ("c", 20, 0.1), ("c", 30, 0.1)):
        figures = {"evaluations": count, "ending": ending, "test_win_ratio": wins}
        save_result(folder, {"best.war": text}, figures)
        assert Path("best.war").read_text() == text
        assert json.loads(Path("run.json").read_text())["result"] == figures
    assert contents("others") == {Path("best-10.war"): b"a", Path("best-10-2.war"): b"b"}


@pytest.mark.parametrize(
    ("first", "then"), [("--generations 13", "--generations 25"), ("--games 700", "--games 3000")]
)
def test_a_resumed_league_equals_an_unbroken_one(warc, first, then):
    Path("duel.war").write_text(
        """use tactics
        map 12 x 6
        side blue { place Light at (0, 1), place Ranged at (0, 4), control Rush }
        side red { place Light at (11, 4), place Ranged at (11, 1), control Rush }
        clash random
        limit 600 ticks
        evolve reactive tree for blue per type { against self, Rush
          test 100 }"""
    )
    line = "evolve duel.war --seed 3 --option batch=32 --option parents=4 --no-report --workers 1"
    warc(f"{line} --out run {first}")
    earlier = Path("run/best.war").read_bytes()
    warc(f"{line} --out run {then} --resume")
    warc(f"{line} --out whole {then}")
    assert results("run") == results("whole")
    assert earlier in contents("run").values()


@pytest.mark.parametrize("command", ["evolve", "sweep"])
def test_a_mistyped_folder_is_not_resumed(warc, plain, command):
    line = f"{command} plain.war --evaluations 10 --no-report --out"
    warc(f"{line} first")
    Path("empty").mkdir()
    for name in ("frist", "empty", "deep/er"):
        refused = warc(f"{line} {name} --resume")
        assert refused.returncode == 1 and "here to resume\nhint: name `first`" in refused.stderr
    with pytest.raises(warlang.WarError, match="no run here to resume"):
        plain.evolve(out="frist", resume=True)
    assert sorted(path.name for path in Path().iterdir()) == ["empty", "first", "plain.war"]
    assert not contents("empty")


@pytest.mark.parametrize("name", ["checkpoint.npz", "run.json", "best.war", "tactic-01.war"])
def test_a_file_that_is_in_use_does_not_end_the_run(warc, monkeypatch, name):
    """As on Windows. A checkpoint's file never comes free, and the others at each second try."""
    refusals, replace = [], os.replace

    def replace_if_free(source, target):
        if Path(target).name == name:
            refusals.append(name == "checkpoint.npz" or len(refusals) % 2 == 0)
            if refusals[-1]:
                raise PermissionError(errno.EACCES, "in use")
        replace(source, target)

    monkeypatch.setattr("warlang.storage.files.RETRY_SECONDS", (0, 0))
    monkeypatch.setattr(os, "replace", replace_if_free)
    line = json.loads(warc(f"{EVOLVE} --seed 1 --evaluations 600 --json").stdout)
    assert any(refusals) and warlang.load("run/best.war").play().fitness == line["fitness"]


def test_a_result_replaces_its_own_hasty_copy(here):
    folder = Folder(here, "run.json")
    folder.publish({"best.war": "hasty"}, result={"fitness": 9, "evaluations": 10})
    result = {"fitness": 8, "evaluations": 10, "ending": "interrupted"}
    save_result(folder, {"best.war": "tested"}, result)
    assert Path("best.war").read_text() == "tested"


def test_a_record_cannot_claim_a_file_outside_its_folder(warc):
    warc(f"{EVOLVE} --seed 1 --evaluations 10")
    record = json.loads(Path("run/run.json").read_text())
    digest = hashlib.sha256(Path("plain.war").read_bytes()).hexdigest()
    record["files"] |= {"../plain.war": [digest], str(Path("plain.war").resolve()): [digest]}
    Path("run/run.json").write_text(json.dumps(record))
    assert warc(f"{EVOLVE} --resume").returncode == 0 and Path("plain.war").exists()


@pytest.mark.filterwarnings("ignore:flock not supported")
@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS])
def test_a_disk_without_locks_can_hold_a_run(warc, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    assert warc(f"{EVOLVE} --seed 1 --evaluations 10").returncode == 0
    assert warc(f"{EVOLVE} --resume").returncode == 0


def test_a_run_is_saved_though_nobody_reads_its_output(spawn):
    eager = "import sys, warlang.cli as c, warlang.progress as p; p.FIRST_LINE_SECONDS = 0;"
    eager += "sys.exit(c.main(sys.argv[1:]))"
    process = spawn("-c", eager, *f"{EVOLVE} --evaluations 600".split())
    process.stdout.close()
    process.stderr.close()
    assert process.wait() == 0 and Path("run/best.war").exists()
    process.stdout = process.stderr = None


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize("command", ["evolve", "sweep"])
def test_a_file_name_need_not_be_utf8(warc, command):
    name = os.fsdecode(b"caf\xe9.war")
    Path("plain.war").rename(name)
    for more in ("", "--resume --json"):
        done = warc(f"{command} {name} --out {name}.out --evaluations 10 {more}")
        assert done.returncode == 0, done.stderr


def test_a_sweep_keeps_its_rows_and_stays_out_of_a_run(warc):
    line = "sweep plain.war --no-report --evaluations 10 --json"
    warc(f"{line} --out many --runs 2")
    assert len(warc(f"{line} --out many --runs 1 --resume").stdout.splitlines()) == 2
    assert "override" in warc(f"{line} --vary generations=1,3").stderr
    warc(f"{EVOLVE} --evaluations 10")
    assert "would overwrite `run.json`" in warc(f"{line} --out run").stderr


@pytest.mark.parametrize("stage", ["testing", "report"])
def test_ctrl_c_after_the_search_still_gives_its_result(plain, warc, monkeypatch, stage):
    def press_ctrl_c(*_):
        raise KeyboardInterrupt

    asked = {"seed": 1, "evaluations": 600}
    whole = plain.evolve(**asked)
    with monkeypatch.context() as patch:
        if stage == "testing":
            patch.setattr("warlang.runs.results.stated_game", press_ctrl_c)
        patch.setitem(RENDERERS, "page", press_ctrl_c)
        with pytest.raises(KeyboardInterrupt) as caught:
            plain.evolve(**asked, out="api")
        done = warc("evolve plain.war --seed 1 --evaluations 600 --out run --json")
    assert caught.value.run.fitness == json.loads(done.stdout)["fitness"] == whole.fitness
    assert done.returncode == 130
    warc(f"{EVOLVE} --resume")
    assert Path("run/best.war").read_text() == whole.source
