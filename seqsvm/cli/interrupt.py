"""Ctrl-C that always ends the command."""

import os
import signal
import socket
import threading
import time

INTERRUPTED = 130
_GRACE_SECONDS = 1.0
_STDERR = 2
_SHOW_CURSOR = b"\x1b[?25h"


def watch_for_interrupt() -> threading.Event:
    """End the process shortly after Ctrl-C, even if Python is stuck in a library's long native call.

    Our own loops stop well within the grace period and tidy up. Outputs are written aside, so ending
    without that loses nothing. The event that is returned is set once Ctrl-C has been pressed.
    """
    interrupted = threading.Event()
    # Python runs signal handlers only between bytecodes, but writes a signal's number here at once.
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach(), warn_on_full_buffer=False)

    def watch() -> None:
        while signal.SIGINT not in reader.recv(64):
            pass
        interrupted.set()
        time.sleep(_GRACE_SECONDS)
        if os.isatty(_STDERR):
            os.write(_STDERR, _SHOW_CURSOR)  # the progress bars hide it
        os.write(_STDERR, b"Interrupted.\n")
        os._exit(INTERRUPTED)

    threading.Thread(target=watch, daemon=True).start()
    return interrupted
