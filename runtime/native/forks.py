"""Makes a forked process fit to play. It inherits no threads, but does inherit the locks that
they held and the work that they had half done."""

import os
import sys
from collections.abc import Callable
from functools import cached_property
from threading import RLock
from typing import Any
from weakref import WeakSet

# Each of these has its `reset` called in a forked process.
RESET_IN_CHILD: WeakSet[Any] = WeakSet()


def at_fork(**hooks: Callable[[], object]) -> None:
    if sys.platform != "win32":
        os.register_at_fork(**hooks)


def reset_child() -> None:
    for owner in RESET_IN_CHILD:
        owner.reset()
    # Before Python 3.12, a `cached_property` holds one lock for all objects while it works.
    ours = [module for name, module in sys.modules.items() if name.startswith("warlang.")]
    values = (each for module in ours for each in vars(module).values())
    for cls in (each for each in values if isinstance(each, type)):
        for member in vars(cls).values():
            if isinstance(member, cached_property):
                vars(member)["lock"] = RLock()


at_fork(after_in_child=reset_child)
