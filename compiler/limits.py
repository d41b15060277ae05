"""The largest scenario that the compiler accepts. The parser has the limits on text."""

MAX_IMPORTS = 256
MAX_MAP_SIDE = 512
MAX_UNITS = 4_096
MAX_TIME = 10_000_000
MAX_NESTING = 100  # of a controller or an expression, through references too
MAX_LEAVES = 100_000  # of a controller, with references and repeats expanded
MAX_EXPRESSION_NODES = 2_000  # with the primitives that it uses written out
MAX_QUERY_DEPTH = 3  # each level multiplies the cost of a decision by the number of units
MAX_PRIMITIVES = 256  # in use; compiling 300 takes over ten seconds
MAX_NUMBER = 10**15  # whole numbers are exact as floats up to here
MAX_RULES = 1_000  # in one base
MAX_GAMES = 100_000
