"""`warc` as a process, which Ctrl-C ends quietly and without waiting for abandoned work."""

import atexit
import os
import signal
import socket
import sys
from typing import NoReturn

INTERRUPTED = 130


def program() -> NoReturn:
    # A library that is interrupted may raise an error of its own, so each signal leaves a byte.
    inbox, outbox = socket.socketpair()
    for end in (inbox, outbox):
        end.setblocking(False)
    signal.set_wakeup_fd(outbox.fileno(), warn_on_full_buffer=False)
    try:
        try:
            from warlang.cli import main

            status = main()
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            signal.set_wakeup_fd(-1)
    except BaseException:
        if not has_heard_ctrl_c(inbox):
            raise
        status = INTERRUPTED
    if status == INTERRUPTED:
        # An orderly exit would also wait for a thread that is still compiling.
        atexit._run_exitfuncs()
        os._exit(status)
    sys.exit(status)


def has_heard_ctrl_c(inbox: socket.socket) -> bool:
    try:
        return signal.SIGINT in inbox.recv(4096)
    except BlockingIOError:
        return False


if __name__ == "__main__":
    program()
