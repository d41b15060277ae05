"""Finds the script that runs the real MicroRTS. It is not part of this project, and needs Java."""

import argparse
import importlib.util
import shutil
from pathlib import Path
from types import ModuleType

DEFAULT_FOLDER = Path(__file__).resolve().parents[2] / "shared" / "peer"


def add_option(parser: argparse.ArgumentParser) -> None:
    text = "the folder that holds microrts.py and workloads/"
    parser.add_argument("--peer", type=Path, default=DEFAULT_FOLDER, metavar="DIR", help=text)


def load(folder: Path) -> ModuleType | None:
    spec = importlib.util.spec_from_file_location("microrts", folder / "microrts.py")
    if not (folder / "microrts.py").exists() or not shutil.which("java"):
        return None
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
