"""Finds the scripts that run the real MicroRTS. They need Java, and are no part of this project."""

import argparse
import importlib.util
import shutil
from pathlib import Path
from types import ModuleType

DEFAULT_FOLDER = Path(__file__).resolve().parents[2] / "shared" / "peer"


def add_option(parser: argparse.ArgumentParser) -> None:
    text = "the folder that holds microrts.py, arena.py and workloads/"
    parser.add_argument("--peer", type=Path, default=DEFAULT_FOLDER, metavar="DIR", help=text)


def load(folder: Path, name: str = "microrts") -> ModuleType | None:
    spec = importlib.util.spec_from_file_location(name, folder / f"{name}.py")
    if not (folder / f"{name}.py").exists() or not shutil.which("java"):
        return None
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
