import os
import subprocess
import sys

import pytest

from warlang.grammar.files import read_source
from warlang.grammar.problems import WarError
from warlang.storage.files import write_atomically

NOT_UTF8 = "error: the file is not UTF-8 text"


def refusal(path):
    with pytest.raises(WarError) as caught:
        read_source(path, "f.war")
    return str(caught.value).splitlines()[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "f.war:1:1: error: the file is empty"),
        (b"\xef\xbb\xbf \r\n\r\n", "f.war:1:1: error: the file is empty"),
        ("use microrts\r\n# café\r\n".encode("latin-1"), f"f.war:2:6: {NOT_UTF8}"),
        ("use microrts\n".encode("utf-16"), f"f.war:1:1: {NOT_UTF8}"),
    ],
)
def test_unreadable_content(tmp_path, content, message):
    (tmp_path / "f.war").write_bytes(content)
    assert refusal(tmp_path / "f.war") == message


def test_unreadable_paths(tmp_path):
    assert refusal(tmp_path) == "f.war:1:1: error: this is a folder, not a file"
    assert refusal(tmp_path / "absent") == "f.war:1:1: error: there is no such file"
    assert refusal(tmp_path / ("n" * 5000)).startswith("f.war:1:1: error: the file cannot be read")


def test_writing_keeps_the_mode_and_the_link(tmp_path):
    target, link = tmp_path / "target.war", tmp_path / "link.war"
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    write_atomically(link, "né\n")
    assert link.is_symlink()
    assert target.read_bytes() == "né\n".encode()
    assert target.stat().st_mode & 0o777 == 0o640
    assert sorted(tmp_path.iterdir()) == [link, target]


def test_a_failed_write_loses_nothing(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    path = tmp_path / "f.war"
    path.write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space left.*f\.war"):
        write_atomically(path, "new")
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def parse_in_new_process(cache):
    program = (
        "from warlang.grammar.parser import parse; from warlang.grammar.source import Source;"
        "print(parse(Source('f', 'let A = 1'))[0].declarations[0].name.text)"
    )
    environment = os.environ | {"WARLANG_CACHE": str(cache)}
    done = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)
    assert (done.stdout.strip(), done.stderr) == (b"A", b"")


def test_parser_works_with_a_damaged_cache_or_none(tmp_path):
    parse_in_new_process(tmp_path)
    cached = min(tmp_path.glob("*/*"))
    cached.write_bytes(cached.read_bytes()[:500])
    parse_in_new_process(tmp_path)
    assert cached.stat().st_size > 500
    parse_in_new_process(cached / "cannot be a folder")
