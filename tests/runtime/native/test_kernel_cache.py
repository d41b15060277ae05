"""Machine code is found by its source's content, and no state of the cache breaks a run."""

import ast
import importlib
import os
import pkgutil
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import warlang.evolution
import warlang.runtime
from warlang.runtime.native.kernel_cache import dependencies
from warlang.storage import cache

PROGRAM = """
from warlang.storage.cache import ON_COMPILING
misses = []
ON_COMPILING.set(lambda: misses.append(1))
from warlang_far import far
from warlang_near import near
print(far(1), near(1), len(misses))
"""
KERNEL = """
from warlang.runtime.native.jit import inner, kernel
{0}
@inner
def step(): return {2}
@kernel
def {1}(x): return x + step()
"""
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


@pytest.fixture
def first(tmp_path):
    (folder := tmp_path / "first").mkdir()
    for name, text in MODULES.items():
        (folder / f"{name}.py").write_text(text)
    return folder


def results_and_misses(folder, warning=""):
    command = [sys.executable, "-Bc", PROGRAM]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.stderr == warning
    return tuple(map(int, done.stdout.split()))


def test_an_edit_recompiles_only_what_imports_it_and_a_copy_nothing(tmp_path, first, entries):
    assert results_and_misses(first) == (2, 11, 4)
    second = shutil.copytree(first, tmp_path / "second", copy_function=shutil.copy)
    assert results_and_misses(second) == (2, 11, 0)
    (second / "warlang_base.py").write_text("STEP = 2\n")
    assert results_and_misses(second) == (3, 11, 2)
    for path in entries.iterdir():
        content = path.read_bytes()
        path.write_bytes(content[:500] + bytes(500) + content[1000:])
    assert results_and_misses(first) == (2, 11, 4)


def test_an_inner_kernel_from_the_cache_serves_a_new_caller(first, entries):
    (first / "warlang_far.py").write_text(
        "from warlang.runtime.native.jit import kernel\n"
        "from warlang_near import step\n"
        "@kernel\ndef far(x): return x + step()\n"
    )
    assert results_and_misses(first) == (11, 11, 3)
    with (first / "warlang_far.py").open("a") as file:
        file.write("# edited\n")
    assert results_and_misses(first) == (11, 11, 1)


def test_a_folder_that_cannot_be_written_is_named_once(first, entries):
    entries.parent.write_text("a file in the folder's place")
    assert results_and_misses(
        first,
        f"warning: machine code cannot be kept in {entries}: Not a directory\n"
        "hint: every run will compile it again, unless WARLANG_CACHE names another folder\n",
    ) == (2, 11, 4)


def imported_at_the_top(node):
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        assert not node.level, "the hash does not follow relative imports"
        yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
    elif isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    elif not isinstance(node, ast.FunctionDef):
        for child in ast.iter_child_nodes(node):
            yield from imported_at_the_top(child)


@pytest.mark.parametrize("package", [warlang.runtime, warlang.evolution], ids=lambda p: p.__name__)
def test_the_hash_covers_every_import(package):
    found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
    modules = [importlib.import_module(each.name) for each in found]
    assert len(modules) > 10
    checked = set()
    for module in modules:
        for name in dependencies(module.__name__) - checked:
            checked.add(name)
            tree = ast.parse(Path(sys.modules[name].__file__).read_text("utf-8"))
            ours = {each for each in imported_at_the_top(tree) if each.startswith("warlang")}
            assert ours & sys.modules.keys() <= dependencies(name), name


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
    assert cache.write(cache.key_of("entry"), b"content").errno == 28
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
