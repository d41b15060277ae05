"""What the helper compiles is what the first run goes on to ask for."""

from warlang.runtime.evaluation import first_run
from warlang.runtime.native.jit import Callback
from warlang.runtime.worlds.grid.engine import SERVICES


def test_the_helper_fills_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("WARLANG_CACHE", str(tmp_path))
    monkeypatch.setattr(first_run, "HELPERS", {})
    monkeypatch.setattr(Callback, "is_ready", Callback.is_cached)
    assert first_run.is_uncompiled("grid") and not first_run.is_uncompiled("air")
    first_run.start_helper("grid")
    first_run.await_helper("grid")
    assert all(each.is_cached for each in SERVICES)
