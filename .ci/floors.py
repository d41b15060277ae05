"""Prints pip constraints that pin each dependency to the oldest version that we allow."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
extras = [each for name, each in project["optional-dependencies"].items() if name != "dev"]
for requirement in (each for group in (project["dependencies"], *extras) for each in group):
    if requirement.startswith("warlang["):
        continue
    found = re.match(r"([\w.-]+)(?:\[.*\])?[>=]=([\w.]+)", requirement)
    if not found:
        raise SystemExit(f"pyproject.toml: `{requirement}` needs a floor, as in `name>=1.2`")
    print(f"{found[1]}=={found[2]}")
