"""What the decorators promise, and that nothing else reaches into Numba or memory."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

from warlang.runtime.native.jit import cold, inlined, inner, kernel
from warlang.runtime.native.threads import available_cores

ROOT = Path(__file__).parents[3]
SOURCE = ("compiler", "evolution", "examples", "grammar", "runtime", "stdlib", "warlang")
RAW_MODULES = {"numba", "llvmlite", "ctypes", "cffi"}
RAW_ATTRIBUTES = {"ctypes", "__array_interface__"}
OUT_OF_BOUNDS = """
import numpy as np
from warlang.runtime.native.block import Block, array_of
from warlang.runtime.native.jit import callback, inner, kernel
from warlang.runtime.native.memory import call, callback_signature, numbers_in

STATE = np.dtype([("cells", array_of(np.int32))])

@inner
def cell(state, index): return numbers_in(state, "cells")[index]
@callback(callback_signature(STATE))
def answer(state, index, _second, _third): return cell(state, index)
@kernel
def ask(address, states, index): return call(address, states[0], index, 0, 0)

block = Block(STATE, {"cells": 4})
for index in (3, 4, -1):
    try:
        print(ask(answer.address, block.header, index))
    except IndexError as error:
        print(error)
"""


def raw_names(node):
    match node:
        case ast.Import(names):
            return {alias.name.partition(".")[0] for alias in names} & RAW_MODULES
        case ast.ImportFrom(module):
            return {module.partition(".")[0]} & RAW_MODULES
        case ast.Attribute(attr=name):
            return {name} & RAW_ATTRIBUTES
    return set()


def test_only_the_native_package_uses_numba_or_makes_pointers():
    users = {
        path.parent.relative_to(ROOT).as_posix()
        for folder in SOURCE
        for path in (ROOT / folder).rglob("*.py")
        if any(map(raw_names, ast.walk(ast.parse(path.read_text("utf-8")))))
    }
    assert users == {"runtime/native"}


def test_checked_bounds_raise_through_inner_kernels_and_callbacks():
    environment = os.environ | {"WARLANG_CHECK_BOUNDS": "1"}
    done = subprocess.run(
        [sys.executable, "-c", OUT_OF_BOUNDS], env=environment, capture_output=True, text=True
    )
    assert done.stdout.splitlines() == ["0", *["out of bounds: cells"] * 2], done.stderr


@pytest.mark.parametrize(
    ("decorate", "is_called"), [(inlined, False), (inner, False), (cold, True)]
)
def test_only_a_cold_kernel_stays_out_of_its_caller(decorate, is_called):
    @decorate
    def tripled(number):
        return 3 * number

    @kernel
    def caller(number):
        return tripled(number) + 1

    assert caller(2) == 7
    lines = caller.inspect_llvm(caller.signatures[0]).splitlines()
    assert any(" call " in line and "tripled" in line for line in lines) == is_called


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs affinity")
def test_cores_respect_affinity():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert available_cores() == 1
    finally:
        os.sched_setaffinity(0, allowed)
