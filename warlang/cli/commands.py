"""Every command. Each has a module here with `add_arguments(parser)` and `run(arguments)`."""

from typing import NamedTuple


class Command(NamedTuple):
    module: str
    summary: str
    examples: tuple[str, ...]


COMMANDS = {
    "new": Command("new", "write an example to start from", ("new urban", "new --list")),
    "check": Command("check", "report every problem in the files", ("check urban.war",)),
    "run": Command(
        "run",
        "play each scenario once, or many times",
        ("run urban.war --trace", "run urban.war --watch", "run escort.war --games 200 --seed 1"),
    ),
    "evolve": Command(
        "evolve",
        "evolve a controller, print it and write a run folder",
        ("evolve urban.war", "evolve plain.war --until-win --seed 1 --out first"),
    ),
    "learn": Command(
        "learn", "run dynamic scripting alone", ("learn air.war --episodes 100 --encounters 250",)
    ),
    "sweep": Command(
        "sweep",
        "evolve many times, with varied settings",
        ("sweep plain.war --method gp --vary mutation=0.2,0.8 --runs 3",),
    ),
    "simplify": Command(
        "simplify",
        "print a controller without what never affects its games",
        ("simplify best.war Evolved",),
    ),
    "grammar": Command(
        "grammar", "print the typed grammar that evolution draws from", ("grammar kiting.war",)
    ),
    "sample": Command(
        "sample", "print random controllers from that grammar", ("sample kiting.war --count 3",)
    ),
    "fmt": Command("fmt", "format files in place", ("fmt urban.war", "fmt --check *.war")),
    "import": Command(
        "importing", "print a MicroRTS map as a scenario", ("import melee.xml > melee.war",)
    ),
    "export": Command(
        "export",
        "print a tree as a picture, or for BehaviorTree.CPP",
        ("export best.war Evolved --to svg > tree.svg",),
    ),
    "lsp": Command("lsp", "start the language server, for an editor", ("lsp",)),
    "completion": Command(
        "completion", "print a script that completes commands in a shell", ("completion bash",)
    ),
}
