"""With `WARLANG_CHECK_BOUNDS=1`, an index outside its array raises `IndexError` in any kernel."""

import os
from typing import Any

from llvmlite import ir

CHECKS_BOUNDS = os.environ.get("WARLANG_CHECK_BOUNDS") == "1"
WORD = ir.IntType(64)


def check_index(context: Any, builder: Any, index: Any, length: Any, what: str) -> None:
    """Emit a test that `0 <= index < length`, or nothing if bounds are not checked.

    `index` is a 64-bit LLVM value, and `length` is another or a Python integer.
    """
    if CHECKS_BOUNDS:
        limit = WORD(length) if isinstance(length, int) else length
        with builder.if_then(builder.icmp_unsigned(">=", index, limit), likely=False):
            context.call_conv.return_user_exc(builder, IndexError, (f"out of bounds: {what}",))
