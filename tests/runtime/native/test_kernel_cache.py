"""Machine code is found by its source's content, and no state of the cache breaks a run."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from warlang import cache

PROGRAM = """
from warlang.runtime.native.cache import ON_COMPILING
misses = []
ON_COMPILING.set(lambda: misses.append(1))
from warlang_far import far
from warlang_near import near
print(far(1), near(1), len(misses))
"""
KERNEL = "from warlang.runtime.native.jit import kernel\n{}\n@kernel\ndef {}(x): return x + {}\n"
MODULES = {
    "warlang_far": KERNEL.format("from warlang_middle import (\n    STEP,\n)", "far", "STEP"),
    "warlang_middle": "import warlang_base\nSTEP = warlang_base.STEP\n",
    "warlang_base": "STEP = 1\n",
    "warlang_near": KERNEL.format("", "near", 10),
}


@pytest.fixture
def entries(tmp_path, monkeypatch):
    monkeypatch.setenv("WARLANG_CACHE", str(tmp_path / "cache"))
    return cache.folder()


def results_and_misses(folder):
    done = subprocess.run([sys.executable, "-Bc", PROGRAM], cwd=folder, capture_output=True)
    assert done.stderr == b""
    return tuple(map(int, done.stdout.split()))


def test_an_edit_recompiles_only_what_imports_it_and_a_copy_nothing(tmp_path, entries):
    (first := tmp_path / "first").mkdir()
    for name, text in MODULES.items():
        (first / f"{name}.py").write_text(text)
    assert results_and_misses(first) == (2, 11, 2)
    second = shutil.copytree(first, tmp_path / "second", copy_function=shutil.copy)
    assert results_and_misses(second) == (2, 11, 0)
    (second / "warlang_base.py").write_text("STEP = 2\n")
    assert results_and_misses(second) == (3, 11, 1)
    for path in entries.iterdir():
        content = path.read_bytes()
        path.write_bytes(content[:500] + bytes(500) + content[1000:])
    assert results_and_misses(first) == (2, 11, 2)


@pytest.mark.parametrize(
    "damage",
    [
        lambda stored: b"",
        lambda stored: stored[:-1],
        lambda stored: bytes(len(stored)),
        lambda stored: stored[:40] + b"\0" + stored[41:],
    ],
)
def test_a_damaged_entry_is_a_miss(entries, damage):
    key = cache.key_of("entry")
    cache.write(key, b"content" * 10)
    assert cache.read(key) == b"content" * 10
    (entries / key).write_bytes(damage((entries / key).read_bytes()))
    assert cache.read(key) is None


def test_a_full_disk_leaves_nothing_behind(entries, monkeypatch):
    def write_half(path, content):
        path.touch()
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_half)
    cache.write(cache.key_of("entry"), b"content")
    assert list(entries.iterdir()) == []


def test_pruning_keeps_what_was_used_last_and_what_is_not_ours(entries, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 3500)
    keys = [f"{number:032x}" for number in range(1, 6)]
    for age, key in enumerate(keys):
        cache.write(key, bytes(1000))
        os.utime(entries / key, (age, age))
    (entries / "notes.txt").write_bytes(bytes(5000))
    cache.read(keys[0])
    cache.write("0" * 32, bytes(1000))
    assert {path.name for path in entries.iterdir()} == {"0" * 32, keys[0], keys[4], "notes.txt"}
