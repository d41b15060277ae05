"""`warc grammar`: print the typed grammar that evolution draws from."""

import json
from argparse import ArgumentParser, Namespace

from warlang.cli import options, output
from warlang.compiler.frontend import load_model
from warlang.compiler.genetics.grammar_text import alternatives, grammar_text
from warlang.compiler.genetics.typed_grammar import grammar_to_show
from warlang.compiler.model import Overrides


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser)
    options.add_out(parser)
    options.add_set(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    grammar = grammar_to_show(load_model(arguments.file, Overrides(options.constants(arguments))))
    text = json.dumps(alternatives(grammar)) if arguments.json else grammar_text(grammar)
    output.deliver(text, arguments.out)
    return output.DONE
