"""How large a file and its parts may be."""

from collections.abc import Iterator

from warlang.grammar import syntax
from warlang.grammar.problems import Mistake
from warlang.grammar.source import Span

MAX_FILE_BYTES = 16 * 1024 * 1024
MAX_LINES = 200_000  # Each comment is kept, and millions of short ones would fit in a file.
# Later passes recurse over nested syntax, except down the left of a chain such as `a + b + c`.
MAX_NESTING = 100
MAX_EXPRESSION_NODES = 2_000
# Far more than a float holds, and few enough for exact arithmetic to stay quick.
MAX_DIGITS = 100
MAX_NAME_LENGTH = 200
# A file with more is probably no `.war` file, and no one reads that far.
MAX_SYNTAX_ERRORS = 100

_NESTING_BRANCHES = (
    syntax.Composite, syntax.Inverter, syntax.Repeat, syntax.Until, syntax.If, syntax.For,
)  # fmt: skip
_LEAVES = (syntax.Name, syntax.Quantity, syntax.Boolean)


def too_deep(span: Span) -> Mistake:
    return Mistake(
        span,
        f"this is nested more than {MAX_NESTING} levels deep",
        "that is the limit, so flatten it",
    )


def too_large(span: Span) -> Mistake:
    return Mistake(
        span,
        f"this expression has more than {MAX_EXPRESSION_NODES:,} parts",
        "that is the limit, so shorten it",
    )


def check_size(root: syntax.Syntax) -> None:
    """Raise `Mistake` if a tree or an expression within `root` is too deep or too large."""
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if isinstance(node, _LEAVES):
            continue
        if isinstance(node, syntax.Expr):
            _check_expression(node)
            continue
        depth += isinstance(node, _NESTING_BRANCHES)
        if depth > MAX_NESTING:
            raise too_deep(node.span)
        pending.extend((child, depth) for child in syntax.children(node))


def _check_expression(root: syntax.Syntax) -> None:
    pending = [(root, 1)]
    nodes = 0
    while pending:
        node, depth = pending.pop()
        nodes += 1
        if nodes > MAX_EXPRESSION_NODES:
            raise too_large(root.span)
        if isinstance(node, _LEAVES):
            continue
        if depth > MAX_NESTING:
            raise too_deep(node.span)
        pending.extend(_operands(node, depth))


def _operands(node: syntax.Syntax, depth: int) -> Iterator[tuple[syntax.Syntax, int]]:
    match node:
        case syntax.Binary(_, syntax.Binary() as left, right):
            yield left, depth
            yield right, depth + 1
        case syntax.Call(_, arguments):
            yield from ((argument, depth + 1) for argument in arguments)
        case syntax.Attribute(owner):
            yield owner, depth + 1
        case syntax.Is(subject) | syntax.In(subject):
            if subject is not None:
                yield subject, depth + 1
        case _:
            yield from ((child, depth + 1) for child in syntax.children(node))
