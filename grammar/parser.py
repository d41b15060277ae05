"""From text to syntax. After a mistake, reading goes on at the next declaration."""

from warlang.grammar import causes
from warlang.grammar.errors.diagnosis import explain
from warlang.grammar.errors.recovery import broken, next_declaration
from warlang.grammar.limits import MAX_LINES, MAX_SYNTAX_ERRORS
from warlang.grammar.problems import Mistake, Problem
from warlang.grammar.reader import Reader, Unexpected
from warlang.grammar.source import Source, Span
from warlang.grammar.syntax import Broken, Comment, Declaration, Expr, Module
from warlang.grammar.tokens import tokenize


def parse(source: Source) -> tuple[Module, list[Problem]]:
    """The declarations of a file, with a `Broken` one for each that has a syntax error."""
    if conflicts := _too_many_lines(source) or causes.merge_conflicts(source):
        unread = Broken(None, None, span=Span(source, 0, len(source.text)))
        return Module(source, (unread,)), conflicts
    declarations: list[Declaration] = []
    comments: list[Comment] = []
    problems: list[Problem] = []
    offset = 0
    while failure := _read_until_mistake(source, offset, declarations, comments):
        problem, skipped = failure
        if len(problems) == MAX_SYNTAX_ERRORS:
            message = f"there are more than {MAX_SYNTAX_ERRORS} syntax errors, so reading stops"
            problems.append(Problem(problem.span, message))
            rest = Span(source, skipped.start, len(source.text))
            declarations.append(Broken(None, None, span=rest))
            break
        problems.append(problem)
        declarations += broken(skipped)
        offset = skipped.end
        while comments and comments[-1].span.start >= offset:
            comments.pop()
    return Module(source, tuple(declarations), tuple(comments)), _without_closing_fences(problems)


def parse_expression(source: Source) -> tuple[Expr | None, list[Problem]]:
    """A text that is one expression, such as a value from the command line."""
    reader = Reader("expression")
    tokens = tokenize(source, 0, [])
    try:
        expression, following = reader.read(next(tokens), tokens)
    except Mistake as mistake:
        return None, [mistake.problem]
    except Unexpected as error:
        return None, [explain(reader, error.token, len(source.text))]
    if following.type != "END":
        return None, [Problem(following.span, "expected one value, but here is another")]
    return expression, []


def _too_many_lines(source: Source) -> list[Problem]:
    if source.text.count("\n") <= MAX_LINES:
        return []
    # Without its text, the message needs no table of the lines.
    start = Span(Source(source.name, ""), 0, 0)
    return [Problem(start, f"the file has more than the limit of {MAX_LINES:,} lines")]


def _read_until_mistake(
    source: Source, offset: int, declarations: list[Declaration], comments: list[Comment]
) -> tuple[Problem, Span] | None:
    """Add to the lists from `offset` on. Return the first mistake, and the text that it spoils."""
    tokens = tokenize(source, offset, comments)
    token = next(tokens)
    while token.type != "END":
        reader, start = Reader("declaration"), token.start
        try:
            declaration, token = reader.read(token, tokens)
        except Mistake as mistake:
            end = next_declaration(source, start, mistake.problem.span.start)
            return mistake.problem, Span(source, start, end)
        except Unexpected as error:
            end = next_declaration(source, start, start)
            return explain(reader, error.token, end), Span(source, start, end)
        declarations.append(declaration)
    return None


def _without_closing_fences(problems: list[Problem]) -> list[Problem]:
    """The fences round a pasted block are one mistake."""
    fences = [problem for problem in problems if problem.message == causes.FENCE_MESSAGE]
    return [problem for problem in problems if problem not in fences[1:]]
