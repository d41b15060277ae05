"""The largest scenario that the compiler accepts. The parser has the limits on text."""

MAX_IMPORTS = 256
MAX_SCENARIOS = 256  # of one search
MAX_PLANS = 12
MAX_JITTER = 16
MAX_DRIFT = 0.5
MAX_RANGE_VALUES = 100_000
MAX_TIME = 10_000_000
MAX_LEAVES = 100_000  # of a controller, with references and repeats expanded
MAX_TARGETS = 1_000_000  # among the arguments of those leaves; each takes a row of the program
MAX_START_NODES = 50_000  # with repeats written out, so that edits stay within `MAX_LEAVES`
MAX_EFFECT_DEPTH = 50  # of `if` and `for`; Python refuses code that is indented 100 times
MAX_TERRAINS = 255
MAX_STATS = 256  # of the file's own, with its variables
MAX_ABILITIES = 256
MAX_REFLEXES = 64
MAX_PRIMITIVES = 256  # in use
MAX_EFFORT = 7_000  # of compiling either generated module: about half a minute
MAX_CALLED_NODES = 100_000  # of an expression, counting each use of a `value` in full
MAX_NUMBER = 10**15  # whole numbers are exact as floats up to here
MAX_PRODUCT = 10**100  # products are clamped to it, so that no result is infinite or NaN
# Each distinct set of arguments copies a controller, which a few lines could do by the million.
MAX_COPIES = 5_000
MAX_ERRORS = 100  # No one reads more, and looking for hints takes time.
MAX_RULES = 1_000  # in one base
MAX_GAMES = 100_000
MAX_PARAMETERS = 16
MAX_EPISODES = 100_000  # of dynamic scripting, at one time
MAX_ENCOUNTERS = 1_000_000  # in an episode
MAX_ALL_ENCOUNTERS = 100_000_000  # each takes a few bytes of the result
