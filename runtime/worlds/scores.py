"""The places of the numbers that the referee works out when a game ends."""

from warlang.runtime.worlds.setup import MAX_MEASURES

FITNESS, REWARD, FIRST_MEASURE = 0, 1, 3  # the reward of a side is at REWARD + side
SCORES = FIRST_MEASURE + MAX_MEASURES
# So many of the numbers in their formulas are data, so that a new map or constant compiles nothing.
SCORE_NUMBERS = 32
# The values that are followed through a game. A file may use a quarter, and `--plans` the rest.
WATCHES, MAX_OWN_WATCHES = 64, 16
