"""`warc sample`: print random controllers from the typed grammar."""

import json
from argparse import ArgumentParser, Namespace
from itertools import count, islice
from math import ceil

from warlang.cli import options, output
from warlang.compiler.frontend import load_model
from warlang.compiler.genetics.typed_grammar import grammar_to_show
from warlang.compiler.genetics.writer import controller_text
from warlang.compiler.model import Overrides
from warlang.games.seeds import chosen
from warlang.runtime.evaluation.seeds import derived_seed

MOST_SAMPLES = 100_000
DEPTHS = (2, 4)  # deeper ones are too long to read


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser)
    options.add_count(parser, "--count", MOST_SAMPLES, "controllers to print", 5)
    options.add_out(parser)
    options.add_seed(parser)
    options.add_set(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    model = load_model(arguments.file, Overrides(options.constants(arguments)))
    grammar = grammar_to_show(model)
    from warlang.evolution.breeding.breeder import Breeder
    from warlang.runtime.program.genome import decode

    seed = chosen(arguments.seed)
    if arguments.seed is None:
        output.note(f"seed {seed}")
    wanted = ceil(arguments.count / len(grammar.plan.members))
    teams = Breeder(grammar).sample(wanted, derived_seed(seed, "sample"), DEPTHS)
    nodes = (node for team in teams for node in decode(team).children)
    names = (name for number in count(1) if (name := f"Sample{number}") not in model.names)
    texts = []
    for name, node in islice(zip(names, nodes, strict=False), arguments.count):
        text = controller_text(model, node, name)
        texts.append(
            json.dumps({"name": name, "text": text, "seed": seed}) if arguments.json else text
        )
    output.deliver(("\n" if arguments.json else "\n\n").join(texts), arguments.out)
    return output.DONE
