"""What the helper compiles is what the first run goes on to ask for."""

from importlib.resources import files

import warlang
from warlang.runtime.evaluation import first_run
from warlang.runtime.native.jit import Callback
from warlang.runtime.native.stopwatch import Stopwatch
from warlang.runtime.worlds.grid.engine import SERVICES


def test_the_helper_fills_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WARLANG_CACHE", str(tmp_path))
    monkeypatch.setattr(first_run, "HELPERS", {})
    monkeypatch.setattr(Callback, "is_ready", Callback.is_cached)
    assert first_run.is_uncompiled("grid") and not first_run.is_uncompiled("air")
    first_run.start_helper("grid")
    with Stopwatch() as watch:
        first_run.await_helper("grid")
    assert watch.compiling > 0, "the wait must not use up a budget of seconds"
    assert all(each.is_cached for each in SERVICES)


def test_an_edit_to_a_files_primitive_leaves_most_generated_modules_as_they_were():
    urban = files("warlang.examples").joinpath("urban.war").read_text("utf-8")
    edits = (f"{urban}condition Edited = me.hp < {hp}" for hp in (2, 3))
    before, after = (warlang.loads(text).model.code.primitives for text in edits)
    assert len(before) > 2 and before[:-1] == after[:-1] and before[-1] != after[-1]
