"""Arithmetic that gives the same bits on every machine, so that one seed gives one result.

`@` goes through BLAS, and `**`, `exp` and `log` through the system's library or NumPy's own vector
code. Each of those rounds in its own way.
"""

from decimal import Context, Decimal
from math import prod

import numpy as np

DIGITS = Context(prec=20)


def dot(rows: np.ndarray, vector: np.ndarray) -> np.ndarray:
    sums: np.ndarray = (rows * vector).sum(axis=-1)
    return sums


def power(base: float, exponent: int) -> float:
    return prod([base] * exponent)


def exp(number: float) -> float:
    return float(DIGITS.exp(Decimal.from_float(number)))


def log(number: float) -> float:
    return float(DIGITS.ln(Decimal.from_float(number)))
