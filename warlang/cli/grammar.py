"""`warc grammar`: print the typed grammar that evolution draws from."""

from argparse import ArgumentParser, Namespace

from warlang.cli import options, output
from warlang.compiler.frontend import load_model
from warlang.compiler.grammar_text import alternatives, grammar_text
from warlang.compiler.model import Overrides
from warlang.compiler.typed_grammar import TypedGrammar


def add_arguments(parser: ArgumentParser) -> None:
    options.add_file(parser)
    options.add_set(parser)
    options.add_json(parser)


def run(arguments: Namespace) -> int:
    grammar = TypedGrammar.of(load_model(arguments.file, Overrides(options.constants(arguments))))
    if arguments.json:
        output.print_json(alternatives(grammar))
    else:
        print(grammar_text(grammar))
    return output.DONE
