"""The typed grammar as a reader sees it."""

from warlang.compiler.genetics.typed_grammar import Symbol, TypedGrammar
from warlang.runtime.program.controller import Kind

# The symbols that are shown. The others are these less a redundant form, or are written in place.
NAMES: dict[int, str] = {
    Symbol.CONTROLLER: "controller",
    Symbol.BRANCH: "branch",
    Symbol.RULE: "rule",
    Symbol.TEST: "test",
    Symbol.GOAL: "test",
    Symbol.ACTION: "action",
    Symbol.ENEMY: "enemy",
    Symbol.ALLY: "ally",
    Symbol.UNIT: "unit",
}

FORMS = {
    Kind.TREE: "tree { <branch> }",
    Kind.REACTIVE_TREE: "reactive tree { <branch> }",
    Kind.RULES: "rules { <rule>... }",
    Kind.SELECTOR: "selector { <branch>... }",
    Kind.SEQUENCE: "sequence { <branch>... }",
    Kind.NOT: "not <branch>",
    Kind.REPEAT: "repeat <count> { <branch>... }",
    Kind.UNTIL: "until <test> { <branch> }",
    Kind.RULE: "rule priority <1..9> { when <test> then <action>MORE }",
    Kind.AND: "<test> and <test>",
    Kind.OR: "<test> or <test>",
    Kind.NEGATE: "not <test>",
    Kind.ALWAYS: "true",
}


def alternatives(grammar: TypedGrammar) -> dict[str, list[str]]:
    """What each symbol that a controller can reach may become."""
    return {
        NAMES[symbol]: [form(grammar, production) for production in grammar.choices[symbol]]
        for symbol in sorted(grammar.reachable_symbols())
        if symbol in NAMES
    }


def form(grammar: TypedGrammar, production: int) -> str:
    about = grammar.productions[production]
    if about.kind in FORMS:
        return FORMS[about.kind].replace("MORE", "..." * (grammar.shapes[Kind.THEN].most > 1))
    slots = zip(about.parameters, grammar.shapes[production].slots, strict=True)
    arguments = [f"<{parameter.domain or NAMES[slot]}>" for parameter, slot in slots]
    return f"{about.name}({', '.join(arguments)})" if arguments else about.name


def grammar_text(grammar: TypedGrammar) -> str:
    rules = alternatives(grammar)
    width = max(map(len, rules)) + len("<>")
    return "\n".join(
        f"{f'<{name}>':{width}} ::= " + f"\n{'':{width}}   | ".join(forms)
        for name, forms in rules.items()
    )
