"""Copies a controller, and what it needs, from the names of one file to those of another."""

import re
from collections.abc import Sequence
from functools import reduce

from attrs import define, evolve, field

from warlang.compiler.check import errors
from warlang.compiler.check.errors import Report
from warlang.compiler.check.files.rewriting import renamed
from warlang.compiler.check.names import (
    CALLABLE_KINDS,
    CONTROLLER_KINDS,
    STAT_KINDS,
    NameKind,
    Names,
    Symbol,
    mentions,
)
from warlang.compiler.genetics.writer import EVOLVED, fresh_names
from warlang.grammar import syntax
from warlang.grammar.limits import MAX_NESTING

# For these, a controller uses the borrower's declaration of that name, if there is one.
SCENERY = (NameKind.UNIT_TYPE, NameKind.POINT, NameKind.REGION, NameKind.MESSAGE)
# These cannot be copied, so the borrower must declare its own.
FIXTURES = (NameKind.SIDE, NameKind.ROLE, NameKind.ABILITY, *STAT_KINDS)


def borrow(
    node: syntax.Borrow, lender: Names, borrower: Names, report: Report
) -> list[syntax.Declaration] | None:
    """The declarations that stand for the `use` line. The controller is the last."""
    symbol = lender.symbols.get(node.name.text)
    if symbol and symbol.kind in CONTROLLER_KINDS:
        controller: syntax.Declaration | None = symbol.declaration
    elif lines := team_lines(lender, node.name.text):
        controller = team(node, lender, lines, report)
    else:
        if lender.is_complete and not lender.all(syntax.Broken):
            known = lender.texts(*CONTROLLER_KINDS)[::-1]
            report.add(node.name, errors.NoSuchController(node.name.text, node.path.value, known))
        return None
    if not isinstance(controller, syntax.Tree | syntax.Rules | syntax.Alias):
        return None
    copier = Copier(node, lender, borrower, report)
    copy = copier.copy(controller, 0)
    assert isinstance(copy, syntax.Tree | syntax.Rules | syntax.Alias)
    return [*copier.needed, evolve(copy, name=node.new_name)]


def team_lines(lender: Names, name: str) -> list[syntax.Control]:
    """The `control` lines of the side of this name, or of one whose controllers all begin so."""
    for side in lender.declared(NameKind.SIDE, syntax.Side):
        lines = syntax.of_type(side.items, syntax.Control)
        pattern = rf"{re.escape(name)}(?![a-z]).+"
        called = [getattr(line.controller, "text", "") for line in lines]
        if side.name.text == name or all(re.fullmatch(pattern, each) for each in called or [""]):
            return lines
    return []


def team(
    node: syntax.Borrow, lender: Names, lines: Sequence[syntax.Control], report: Report
) -> syntax.Tree | syntax.Rules | None:
    """One controller that gives each unit the part that its `control` line would.

    Without a default line, the first serves the types that have none.
    """
    default = next((line for line in lines if line.group is None), lines[0])
    roles = lender.texts(NameKind.ROLE)
    ranked = sorted(lines, key=lambda line: getattr(line.group, "text", None) not in roles)
    parts: list[tuple[syntax.Expr | None, syntax.Control]] = []
    others: list[syntax.Is] = []  # that a unit is in none of the groups so far
    me = syntax.Name("me", span=node.span)
    for line in ranked:
        is_role = line.group and line.group.text in roles
        if line.group and (line is not default or is_role):
            # A unit has one role and one type, so only a type must give way, and only to roles.
            rivals = [] if is_role else [n for n in others if n.type.text in roles]
            parts.append((all_of([syntax.Is(me, line.group, span=node.span), *rivals]), line))
            others.append(syntax.Is(me, line.group, negated=True, span=node.span))
    parts.append((all_of(others), default))
    members = [(test, line.controller, root_of(lender, line.controller)) for test, line in parts]
    if all(isinstance(root, syntax.Rules) and not root.parameters for *_, root in members):
        rules = [
            evolve(rule, condition=all_of([test, rule.condition]))
            for test, _, root in members
            for rule in getattr(root, "rules", ())
        ]
        return syntax.Rules(node.name, (), distinctly_named(rules), span=node.span)
    kinds = {is_reactive(lender, controller) for _, controller, _ in members}
    if len(kinds) > 1 or not all(isinstance(root, syntax.Tree) for *_, root in members):
        report.add(node.name, errors.MixedTeam(node.name.text))
        return None
    branches: list[syntax.Branch] = [
        syntax.Composite("sequence", (test, controller), span=node.span) if test else controller
        for test, controller, _ in members
    ]
    root = syntax.Composite("selector", tuple(branches), span=node.span)
    return syntax.Tree(
        node.name, (), (root if branches[1:] else branches[0],), kinds.pop(), span=node.span
    )


def all_of(tests: Sequence[syntax.Expr | None]) -> syntax.Expr | None:
    given = [test for test in tests if test]
    return reduce(lambda a, b: syntax.Binary("and", a, b, span=a.span), given) if given else None


def aliases(names: Names, reference: syntax.Name | syntax.Call) -> list[syntax.Declaration]:
    """The declaration that it refers to and, if that is an alias, each one down the chain."""
    chain: list[syntax.Declaration] = []
    while len(chain) <= MAX_NESTING:
        name = reference if isinstance(reference, syntax.Name) else reference.function
        if (symbol := names.symbols.get(name.text)) is None:
            break
        chain.append(symbol.declaration)
        if not isinstance(symbol.declaration, syntax.Alias):
            break
        reference = symbol.declaration.controller
    return chain


def root_of(names: Names, reference: syntax.Name | syntax.Call) -> syntax.Declaration | None:
    return next(reversed(aliases(names, reference)), None)


def is_reactive(names: Names, reference: syntax.Name | syntax.Call) -> bool:
    return any(
        getattr(each, "reactive", False) or getattr(each, "kind", None) == "reactive tree"
        for each in aliases(names, reference)
    )


def distinctly_named(rules: Sequence[syntax.Rule]) -> tuple[syntax.Rule, ...]:
    named: dict[str, syntax.Rule] = {}
    for rule in rules:
        text = next(fresh_names(rule.name.text, named))
        named[text] = evolve(rule, name=evolve(rule.name, text=text))
    return tuple(named.values())


@define
class Copier:
    node: syntax.Borrow
    lender: Names
    borrower: Names
    report: Report
    texts: dict[Symbol, str] = field(factory=dict)  # what the borrower calls each
    needed: list[syntax.Declaration] = field(factory=list)
    taken: set[str] = field(factory=set)

    def copy(self, declaration: syntax.Declaration, depth: int) -> syntax.Declaration:
        """The declaration in the borrower's words. What it refers to is added to `needed`."""
        meanings = {
            id(name): self.lender.meaning(name, called) for name, called in mentions(declaration)
        }
        for name, is_called in mentions(declaration):
            if meanings[id(name)] is None:
                self.check_built_in(name.text, is_called)

        def new_text(name: syntax.Name) -> str | None:
            symbol = meanings.get(id(name))
            return self.text_of(symbol, depth + 1) if symbol else None

        return renamed(declaration, new_text)

    def check_built_in(self, text: str, is_called: bool) -> None:
        hider = self.borrower.symbols.get(text)
        if hider is None or hider.kind in FIXTURES:
            return
        if is_called:
            is_hidden = text in self.borrower.functions and hider.kind in CALLABLE_KINDS
        else:
            is_hidden = text in self.borrower.attributes
        if is_hidden:
            self.report.add(hider.name, errors.HidesBorrowedWord(text, self.node.path.value))

    def text_of(self, symbol: Symbol, depth: int) -> str:
        if symbol in self.texts:
            return self.texts[symbol]
        text, declaration = symbol.name.text, symbol.declaration
        own = self.borrower.symbols.get(text)
        is_on_letter = isinstance(getattr(declaration, "cells", None), syntax.Text)
        is_scenery = own is not None and own.kind is symbol.kind and symbol.kind in SCENERY
        if is_scenery or symbol.kind in FIXTURES or is_on_letter:
            return text
        self.texts[symbol] = fresh = self.fresh(symbol)
        # Past this, the chain is refused anyway, and the rest is not needed to say so.
        if depth > 2 * MAX_NESTING:
            return fresh
        if isinstance(declaration, syntax.Messages):
            declaration = evolve(declaration, names=(symbol.name,))
        if isinstance(declaration, syntax.Terrain):
            # A controller may ask where the cells are, but not change the ground.
            declaration = syntax.Region(symbol.name, declaration.cells, span=declaration.span)
        copy = self.copy(declaration, depth)
        # A constant is never shared, so that `--set` cannot change a borrowed controller.
        if own and own.declaration == copy and symbol.kind is not NameKind.CONSTANT:
            self.texts[symbol] = text
        else:
            self.needed.append(renamed(copy, lambda n: fresh if n is symbol.name else None))
        return self.texts[symbol]

    def fresh(self, symbol: Symbol) -> str:
        """Its own name, or else one that no declaration or parameter of either file has."""
        text, borrower = symbol.name.text, self.borrower
        if not self.taken:
            self.taken |= {*self.lender.symbols, *borrower.symbols} | {
                parameter.name.text
                for each in self.lender.declarations
                for parameter in getattr(each, "parameters", ())
            }
        # The borrower's own result is to have this name.
        is_result = symbol.kind in CONTROLLER_KINDS and text.startswith(EVOLVED)
        if (
            is_result
            or text in borrower.symbols
            or text in borrower.functions | borrower.attributes
        ):
            text = next(fresh_names("Other" * is_result + text, self.taken))
            self.taken.add(text)
        return text
