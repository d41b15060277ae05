"""The manual's lines for Neovim and Vim show a mistake in the real editors."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "commands.md").read_text("utf-8")
MISTAKEN = "use microrts\nlet A = Missing\n"
AWAIT_DIAGNOSTICS = """
vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end)
local first = vim.diagnostic.get(0)[1]
vim.fn.writefile({ tostring(first.lnum + 1), first.message }, "found")
"""


def found_by(editor, arguments, folder):
    if not shutil.which(editor):
        pytest.skip(f"there is no {editor}")
    (folder / "a b.war").write_text(MISTAKEN)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        [editor, "-n", "-i", "NONE", *arguments, "-c", "qa!", "a b.war"],
        cwd=folder,
        env=os.environ | {"PATH": path, "XDG_STATE_HOME": str(folder)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=120,
    )
    return (folder / "found").read_text().splitlines()[:2]


def test_neovim(tmp_path):
    newer, older = re.findall(r"```lua\n(.*?)```", PAGE, re.DOTALL)
    (tmp_path / "init.lua").write_text(f"if vim.lsp.enable then\n{newer}else\n{older}end")
    (tmp_path / "await.lua").write_text(AWAIT_DIAGNOSTICS)
    found = found_by("nvim", ["--headless", "-u", "init.lua", "-c", "luafile await.lua"], tmp_path)
    hint = "check its spelling or declare it; a local name is known only inside its own block"
    assert found == ["2", f"unknown name `Missing`\0hint: {hint}"]  # Vim writes a newline as NUL.


def test_vim(tmp_path):
    (tmp_path / "vimrc").write_text(re.search(r"```vim\n(.*?)```", PAGE, re.DOTALL)[1])
    report = "call writefile([line('.'), getline('.')], 'found')"
    found = found_by("vim", ["-Nu", "vimrc", "-c", "silent make", "-c", report], tmp_path)
    assert found == ["2", "let A = Missing"]
