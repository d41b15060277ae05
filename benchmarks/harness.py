"""What the benchmarks share: their options, their tiny mode, and the real MicroRTS."""

import argparse
import importlib.util
import shutil
import sys
from importlib.resources import files
from pathlib import Path
from types import ModuleType
from typing import TypeVar

EXAMPLES = Path(str(files("warlang.examples")))
DEFAULT_PEER = Path(__file__).resolve().parents[2] / "shared" / "peer"
IS_TINY = "--tiny" in sys.argv
Size = TypeVar("Size")


def size(full: Size, tiny: Size) -> Size:
    return tiny if IS_TINY else full


def make_parser(description: str | None, *, has_peer: bool = False) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, allow_abbrev=False)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    help = "do as little as shows that it still runs; its figures then mean nothing"
    parser.add_argument("--tiny", action="store_true", help=help)
    if has_peer:
        help = "the folder that holds microrts.py, arena.py and workloads/"
        parser.add_argument("--peer", type=Path, default=DEFAULT_PEER, metavar="DIR", help=help)
    return parser


def load_peer(folder: Path, name: str) -> ModuleType | None:
    """A script that runs the real MicroRTS. Those are no part of this project."""
    if not (folder / f"{name}.py").exists() or not shutil.which("java"):
        print(f"MicroRTS is left out: it needs Java and {folder / name}.py.")
        return None
    spec = importlib.util.spec_from_file_location(name, folder / f"{name}.py")
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
