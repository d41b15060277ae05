"""The air world's own trigonometry, which makes its games the same on every system."""

import math
import re
from pathlib import Path

import numpy as np
import pytest

from warlang.runtime import worlds
from warlang.runtime.worlds.air.geometry import cos_and_sin_of, direction_of


def test_it_agrees_with_the_systems_to_rounding():
    for degrees in np.linspace(-179.99, 180, 2001).tolist():
        x, y = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        assert cos_and_sin_of(degrees) == pytest.approx((x, y), abs=1e-15)
        assert cos_and_sin_of(degrees + 720) == pytest.approx((x, y), abs=1e-14)
        assert direction_of.py_func(7e4 * x, 7e4 * y) == pytest.approx(degrees, abs=1e-13)


def test_right_angles_are_exact():
    for degrees, vector in {0: (1, 0), 90: (0, 1), 180: (-1, 0), -90: (0, -1)}.items():
        assert cos_and_sin_of(degrees) == vector and direction_of.py_func(*vector) == degrees


def test_no_world_calls_the_systems():
    inexact = re.compile(r"\b(math|np)\.(a?(rc)?(sin|cos|tan)2?|exp|log|pow|hypot)\(")
    sources = Path(worlds.__file__).parent.rglob("*.py")
    assert [each.name for each in sources if inexact.search(each.read_text("utf-8"))] == []
