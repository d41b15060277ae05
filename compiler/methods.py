"""The search methods that an `evolve` block can name, and their options."""

from collections.abc import Callable, Mapping

from attrs import evolve, field, frozen

OptionValue = float | str | tuple[int, int]
Options = Mapping[str, OptionValue]


@frozen
class Option:
    """Its default shows its form: an int, a float, one of `words`, or a range such as `2..6`."""

    name: str
    default: OptionValue
    doc: str
    lowest: float = 0
    highest: float = 1
    words: tuple[str, ...] = ()
    # Given all the options and what evolves, when it has no effect: "under `selection sus`".
    why_ignored: Callable[[Options, str], str | None] = field(default=lambda *_: None, kw_only=True)


def ignored_under(name: str, value: OptionValue) -> Callable[[Options, str], str | None]:
    return lambda options, _: f"under `{name} {value}`" if options[name] == value else None


def ignored_for_rules(_: Options, evolves: str) -> str | None:
    return "for rules" if evolves == "rules" else None


def ignored_past_population(options: Options, _: str) -> str | None:
    elite, population = options["elite"], options["population"]
    is_past = isinstance(elite, int) and isinstance(population, int) and elite >= population
    return "in part, as it leaves no room in the `population`" if is_past else None


@frozen
class Method:
    name: str
    evolves: tuple[str, ...]  # of "tree", "rules" and "choices"
    options: tuple[Option, ...]
    # What an `evolve` block means if it does not say.
    tree_nodes: tuple[str, ...] = ("selector", "sequence")
    games: int = 8
    needs_measures: bool = False

    def defaults(self) -> dict[str, OptionValue]:
        return {option.name: option.default for option in self.options}


GENERATIONS = Option("generations", 0, "the budget, unless a command gives one", 1, 10**9)
LIMITS = (
    Option("max_size", 400, "nodes of a controller, with repeats written out", 2, 50_000),
    Option(
        "max_depth",
        17,
        "levels of a tree, where a lone leaf has 1",
        1,
        60,
        why_ignored=ignored_for_rules,
    ),
)

GP = Method(
    "gp",
    ("tree", "rules"),
    (
        Option("population", 100, "candidates in each generation", 2, 1_000_000),
        GENERATIONS,
        Option("crossover", 0.6, "the chance that a pair of parents swaps subtrees"),
        Option("mutation", 0.4, "the chance that a child has a subtree regrown"),
        Option("depth", (2, 6), "depths of the first generation", 1, 12),
        Option("selection", "sus", "how parents are drawn", words=("sus", "tournament")),
        Option(
            "tournament",
            3,
            "rivals in each tournament",
            1,
            1_000,
            why_ignored=ignored_under("selection", "sus"),
        ),
        Option(
            "elite",
            0,
            "the fittest that pass on unchanged",
            0,
            1_000_000,
            why_ignored=ignored_past_population,
        ),
        Option(
            "mutation_depth",
            5,
            "the most levels of a regrown subtree",
            1,
            12,
            why_ignored=ignored_under("mutation", 0),
        ),
        Option("cut", "uniform", "`inner` cuts 90% at composites", words=("uniform", "inner")),
        Option(
            "operators",
            "independent",
            "`exclusive` gives a child one operator, with the rates as weights",
            words=("independent", "exclusive"),
        ),
        *LIMITS,
    ),
)

ELITES = Method(
    "elites",
    ("tree", "rules"),
    (
        Option("batch", 256, "candidates in each generation", 1, 1_000_000),
        Option("patience", 20_000, "candidates with no gain before a fresh start", 1, 10**12),
        GENERATIONS,
        *LIMITS,
    ),
    needs_measures=True,
)

RACING = Method(
    "racing",
    ("tree", "rules"),
    (
        Option("batch", 192, "children in each generation", 1, 100_000),
        Option("parents", 16, "teams that stay from one generation to the next", 1, 1_000),
        Option("patience", 8_000, "children with no gain before a fresh start", 1, 10**12),
        Option("proof", 2.0, "standard errors by which a new leader must lead", 0, 10),
        Option("max_nodes", 36, "nodes of a team, past which each costs dearly", 1, 50_000),
        Option("shape", "guarded", "`free` breeds any tree or rule", words=("guarded", "free")),
        GENERATIONS,
        *LIMITS,
    ),
    tree_nodes=("selector", "sequence", "not", "until"),
    games=24,
    needs_measures=True,
)

EDS = Method(
    "eds",
    ("rules",),
    (
        evolve(GENERATIONS, default=30),
        Option("episodes", 10, "learning episodes in each generation", 1, 1_000),
        Option("encounters", 50, "encounters in each episode", 1, 10_000),
        Option("cycles", 3, "pairs of children in each generation", 1, 1_000),
        Option("crossover", 0.0, "the chance that a pair is crossed instead of mutated"),
        Option("merit", "reward", "what makes a rule fit", words=("reward", "weight")),
        Option("unfired", "zero", "the fitness of a rule that never fired", words=("zero", "kept")),
        Option("revival", 0.33, "the share of children that come from lost starting rules"),
        Option("rules", 0, "random rules fill a smaller base up to this many", 1, 1_000),
        Option("result", "reviewed", "`bred` skips the review", words=("reviewed", "bred")),
    ),
)

CHOICES = Method(
    "choices",
    ("choices",),
    (
        Option("batch", 96, "new combinations in each generation", 1, 100_000),
        Option("patience", 2_000, "combinations with no gain before it tries no more", 1, 10**6),
        GENERATIONS,
    ),
)

METHODS: Mapping[str, Method] = {each.name: each for each in (RACING, GP, ELITES, EDS, CHOICES)}


def default_method(evolves: str, *, games_differ: bool, learns: bool) -> Method:
    """`learns` is whether the file has the evolving side learn."""
    if evolves == "choices":
        return CHOICES
    if evolves == "rules" and learns:
        return EDS
    # One fixed game is best won by its exact timing, which guarded actions cannot memorise.
    return ELITES if evolves == "tree" and not games_differ else RACING
