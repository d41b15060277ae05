import subprocess
import sys
from importlib.resources import files

import pytest

import warlang
from warlang.cli import main


@pytest.fixture(scope="session")
def example():
    return lambda name: (files("warlang.examples") / f"{name}.war").read_text("utf-8")


@pytest.fixture(scope="session")
def plain(example):
    return warlang.loads(example("masek/plain"), name="plain.war")


@pytest.fixture
def here(tmp_path, monkeypatch, example):
    """A working folder that holds plain.war."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plain.war").write_text(example("masek/plain"))
    return tmp_path


@pytest.fixture
def warc(here, capsys):
    def run(line):
        capsys.readouterr()
        status = main(line.split())
        return subprocess.CompletedProcess(line, status, *capsys.readouterr())

    return run


@pytest.fixture
def spawn(here):
    """Starts Python with these arguments, and ends what is left of it after the test."""
    started = []

    def start(*arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([sys.executable, *arguments], **pipes | options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()
