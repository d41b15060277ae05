"""What the checker's passes share: the names, what is known of them so far, and the problems."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from attrs import define, field, frozen

from warlang.compiler.check.imports import library_module, library_paths
from warlang.compiler.check.names import BROKEN, Symbol, declared_names
from warlang.compiler.genetics.productions import Parameter
from warlang.compiler.terms import Term
from warlang.compiler.wording import did_you_mean, listing, with_article
from warlang.grammar import syntax
from warlang.grammar.errors.problems import Problem
from warlang.grammar.source import Span
from warlang.runtime.worlds.registry import DEFAULT_WORLD
from warlang.runtime.worlds.setup import Placement, Terrain
from warlang.runtime.worlds.vocabulary import Vocabulary

Item = TypeVar("Item", bound=syntax.Syntax)

# No one reads more, and looking for hints takes time.
MAX_ERRORS = 100


class TooManyErrors(Exception):
    pass


@frozen
class Definition:
    """A primitive that has passed the checker."""

    declaration: syntax.Primitive
    parameters: tuple[Parameter, ...]
    body: Term
    nodes: int  # with the primitives that it uses written out
    query_depth: int


@define
class Context:
    world: Vocabulary
    declarations: Sequence[syntax.Declaration]
    problems: list[Problem]
    # False if some text could not be read, so that a missing name may only be a consequence.
    is_complete: bool
    symbols: dict[str, Symbol] = field(factory=dict)
    by_kind: dict[str, list[Symbol]] = field(factory=lambda: defaultdict(list))
    values: dict[str, Term] = field(factory=dict)  # of constants, and the coordinates of points
    definitions: dict[str, Definition] = field(factory=dict)
    expansions: dict[tuple[str, tuple[Term, ...]], Term] = field(factory=dict)
    placements: Sequence[Placement] = ()
    terrain: Terrain | None = None
    failures: int = 0  # counts on when a message is withheld
    reported: set[Span] = field(factory=set)
    forgotten: set[str] = field(factory=set)  # modules whose missing `use` has been reported
    is_quiet: bool = False

    def error(self, at: syntax.Syntax | Span, message: str, hint: str | None = None) -> None:
        """Report a mistake, once for each place, however often that place is expanded."""
        if self.is_quiet:
            return
        self.failures += 1
        span = at if isinstance(at, Span) else at.span
        if span in self.reported:
            return
        if len(self.reported) == MAX_ERRORS:
            self.problems.append(Problem(span, f"checking stops after {MAX_ERRORS} errors"))
            raise TooManyErrors
        self.reported.add(span)
        self.problems.append(Problem(span, message, hint))

    def consequence(self) -> None:
        """Note a failure that follows from one which is already reported."""
        self.failures += 1

    @contextmanager
    def quietly(self) -> Iterator[None]:
        previous, self.is_quiet = self.is_quiet, True
        try:
            yield
        finally:
            self.is_quiet = previous

    def all(self, kind: type[Item]) -> list[Item]:
        return [each for each in self.declarations if isinstance(each, kind)]

    def is_broken(self, keyword: str) -> bool:
        """Whether a declaration of this kind may have been lost to a syntax error."""
        return not self.is_complete or any(
            each.keyword == keyword for each in self.all(syntax.Broken)
        )

    def only(self, items: Sequence[Item], what: str) -> Item | None:
        for extra in items[1:]:
            self.error(extra, f"{what} is given twice", f"the first is at {items[0].span}")
        return items[0] if items else None

    def names(self, kind: str) -> tuple[str, ...]:
        return tuple(symbol.name.text for symbol in self.by_kind[kind])

    def find(self, name: syntax.Name, *kinds: str) -> Symbol | None:
        """The symbol of this name if it is of one of `kinds`. Otherwise there is a message."""
        symbol = self.symbols.get(name.text)
        wanted = " or ".join(kinds)
        if symbol is None:
            self.unknown(name, wanted, [each for kind in kinds for each in self.names(kind)])
        elif symbol.kind in kinds:
            return symbol
        elif symbol.kind == BROKEN:
            self.consequence()
        else:
            actual, wanted = with_article(symbol.kind), with_article(wanted)
            self.error(name, f"`{name.text}` is {actual}, not {wanted}")
        return None

    def unknown(self, name: syntax.Name, what: str, known: Iterable[str]) -> None:
        # A side that could not be read may have given out roles.
        if self.is_broken("side" if name.text[:1].islower() else "use"):
            self.consequence()
            return
        library = self.library_with(name.text)
        if library in self.forgotten:
            self.consequence()
            return
        hint = did_you_mean(name.text, known)
        if library:
            self.forgotten.add(library)
            hint = f"add `use {library}`, which declares it"
        self.error(name, f"unknown {what} `{name.text}`", hint)

    def library_with(self, text: str) -> str | None:
        for library in library_paths():
            for declaration in library_module(library).declarations:
                is_there = any(name.text == text for name, _ in declared_names(declaration))
                if is_there and world_of_library(library) == self.world.name:
                    return library
        return None

    def choose(self, name: syntax.Name, what: str, known: Sequence[str]) -> bool:
        """Whether the name is one of a fixed few. Otherwise there is a message."""
        if name.text not in known:
            choices = f"the choices are {listing(known, 'and')}" if known else None
            self.error(
                name, f"unknown {what} `{name.text}`", did_you_mean(name.text, known) or choices
            )
        return name.text in known

    def properties(
        self, stated: Iterable[syntax.Property], what: str, known: Sequence[str]
    ) -> dict[str, syntax.Expr]:
        values: dict[str, syntax.Expr] = {}
        for each in stated:
            if each.name.text in values:
                self.error(each.name, f"`{each.name.text}` is given twice")
            elif self.choose(each.name, what, known):
                values[each.name.text] = each.value
        return values


def world_of_library(library: str) -> str:
    for declaration in library_module(library).declarations:
        match declaration:
            case syntax.World(name):
                return name.text
            case syntax.Use(syntax.Name(used)):
                return world_of_library(used)
    return DEFAULT_WORLD
