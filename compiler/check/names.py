"""What each declared name stands for. A scenario and its imports share one set of names."""

from collections.abc import Iterator

from attrs import frozen

from warlang.grammar import syntax

VALUE_WORDS = ("me", "enemies", "allies", "elapsed", "limit")
CONTROLLER_KINDS = ("tree", "rule base")
PRIMITIVE_KINDS = ("condition", "target", "action")
BROKEN = "broken"


@frozen(eq=False)
class Symbol:
    name: syntax.Name
    kind: str  # as a message would call it
    declaration: syntax.Declaration
    index: int  # among those of its kind


def declared_names(declaration: syntax.Declaration) -> Iterator[tuple[syntax.Name, str]]:
    """Each name that a declaration introduces, with its kind."""
    match declaration:
        case syntax.Let(name):
            yield name, "constant"
        case syntax.Unit(name):
            yield name, "unit type"
        case syntax.Point(name):
            yield name, "point"
        case syntax.Region(name):
            yield name, "region"
        case syntax.Messages(names):
            yield from ((name, "message") for name in names)
        case syntax.Primitive(kind, name):
            yield name, kind
        case syntax.Rules(name) | syntax.Alias("rules", name):
            yield name, "rule base"
        case syntax.Tree(name) | syntax.Alias(_, name):
            yield name, "tree"
        case syntax.Side(name, items):
            yield name, "side"
            roles = [item.role for item in items if isinstance(item, syntax.Place)]
            yield from ((role, "role") for role in roles if role)
        case syntax.Broken(_, syntax.Name() as name):
            yield name, BROKEN


def mentions(root: syntax.Syntax) -> Iterator[syntax.Name]:
    """The names within `root` that may refer to a declaration."""
    hidden = {each.name.text for each in getattr(root, "parameters", ())}
    pending = [root]
    while pending:
        match node := pending.pop():
            case syntax.Name(text):
                if text not in hidden:
                    yield node
            case syntax.Messages() | syntax.Parameter(_, syntax.Name()):
                pass
            # A parameter hides a declaration neither in a type nor where it is called.
            case syntax.Parameter(_, values):
                yield from mentions(values)
            case syntax.Call(function, arguments):
                yield function
                pending += reversed(arguments)
            case _:
                # These are labels: of a declaration, property, rule or attribute, and of a type.
                name, result = getattr(node, "name", None), getattr(node, "result", None)
                children = reversed(list(syntax.children(node)))
                pending += [each for each in children if each is not name and each is not result]
