"""How sure a win ratio is."""

from math import sqrt

Z_95 = 1.959963984540054


def wilson_interval(wins: float, games: float) -> tuple[float, float]:
    """The 95% Wilson score interval, which stays sound at ratios of 0 and 1."""
    ratio, spread = wins / games, Z_95**2 / games
    centre = (ratio + spread / 2) / (1 + spread)
    margin = sqrt(spread * ratio * (1 - ratio) + spread**2 / 4) / (1 + spread)
    return (0.0 if wins == 0 else centre - margin), (1.0 if wins == games else centre + margin)
