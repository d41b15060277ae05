"""A search's result may not depend on BLAS or on the system's maths library."""

import ast
import math
from importlib.resources import files

import numpy as np
import pytest

from warlang.evolution import arithmetic

SOURCES = [
    path for path in files("warlang.evolution").rglob("*.py") if path.name != "arithmetic.py"
]
PER_MACHINE = {
    *("dot", "matmul", "inner", "einsum", "linalg", "cov", "corrcoef", "polyfit"),
    *("exp", "expm1", "log", "log2", "log10", "log1p", "pow", "power", "hypot"),
    *("sin", "cos", "tan", "tanh", "atan2", "arctan2", "erf"),
    *("expovariate", "gauss", "normalvariate", "betavariate", "normal", "exponential"),
}


def rounds_per_machine(node):
    match node:
        case ast.BinOp(op=ast.Pow(), left=ast.Constant(int()), right=ast.Constant(int())):
            return False
        case ast.BinOp(op=ast.Pow() | ast.MatMult()) | ast.AugAssign(op=ast.Pow() | ast.MatMult()):
            return True
        case ast.Attribute(attr=name):
            return name in PER_MACHINE
        case ast.ImportFrom(module="math" | "numpy", names=names):
            return any(each.name in PER_MACHINE for each in names)
    return False


def test_evolution_uses_no_arithmetic_that_differs_between_machines():
    found = [
        f"{path.name}:{node.lineno}"
        for path in SOURCES
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if rounds_per_machine(node)
    ]
    assert len(SOURCES) > 40 and not found


def test_our_own_agrees_with_the_libraries():
    rows = np.random.default_rng(1).random((5, 40))
    assert arithmetic.dot(rows, rows[0]) == pytest.approx(rows @ rows[0], rel=1e-14)
    assert arithmetic.power(1.2, np.int64(7)) == pytest.approx(1.2**7, rel=1e-14)
    assert (arithmetic.exp(1), arithmetic.exp(0), arithmetic.log(1)) == (math.e, 1, 0)
    assert arithmetic.log(0.3) == pytest.approx(math.log(0.3), rel=1e-15)
