"""`warc new`"""

from argparse import ArgumentParser, Namespace
from importlib.resources import files
from os.path import lexists
from pathlib import Path

from warlang.cli.output import DONE
from warlang.compiler.wording import did_you_mean, listing
from warlang.grammar.characters import visible
from warlang.grammar.problems import WarError
from warlang.outputs import check_output
from warlang.storage.files import write_atomically


def examples() -> dict[str, str]:
    """The text of each shipped example, by name."""
    root = files("warlang.examples")
    return {
        prefix + entry.name.removesuffix(".war"): entry.read_text("utf-8")
        for prefix, folder in (("", root), ("masek/", root / "masek"))
        for entry in sorted(folder.iterdir(), key=lambda entry: entry.name)
        if entry.name.endswith(".war")
    }


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help=", ".join(examples()))
    parser.add_argument("--list", action="store_true", help="describe the examples")
    parser.add_argument(
        "--out", type=Path, metavar="FILE", help="where to write (default: NAME.war)"
    )


def run(arguments: Namespace) -> int:
    texts = examples()
    if arguments.list or arguments.name is None:
        for name, text in texts.items():
            # An evolved example has its figures first.
            opening = next(each for each in text.split("\n\n") if "\nuse " in each)
            comment = " ".join(line[2:] for line in opening.splitlines() if line.startswith("# "))
            print(f"{name:<{max(map(len, texts))}}  {comment.split('. ')[0].rstrip('.')}.")
        return DONE
    name = arguments.name.removesuffix(".war")
    if name not in texts:
        hint = did_you_mean(name, texts) or f"the examples are {listing(texts, 'and')}"
        raise WarError(f"there is no example called `{name}`; {hint}")
    path = arguments.out or Path(f"{Path(name).name}.war")
    if lexists(path):
        raise WarError(f"{path} already exists, and is left as it is; choose a name with `--out`")
    check_output(path)
    write_atomically(path, texts[name])
    print(visible(f"Wrote {path}. Next: warc evolve {path}"))
    return DONE
