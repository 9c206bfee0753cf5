"""Ctrl-C that always ends the command, and never with a traceback.

Python raises KeyboardInterrupt wherever it happens to be. An import may turn it into another error or drop it, and so
does any callback or finaliser. There it is put off for a moment instead.
"""

import signal
import sys
from types import FrameType
from typing import Any

INTERRUPTED = 130  # the exit status that shells report for Ctrl-C
_AGAIN_S = 0.02


def handle_interrupts() -> None:
    if sys.platform == "win32" or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        return
    signal.signal(signal.SIGINT, _interrupt)
    signal.signal(signal.SIGALRM, _interrupt)
    sys.unraisablehook = _dropped


def _interrupt(number: int, frame: FrameType | None) -> None:
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    if frame is None:
        raise KeyboardInterrupt
    signal.setitimer(signal.ITIMER_REAL, _AGAIN_S)


def _dropped(unraisable: Any) -> None:
    if unraisable.exc_type is KeyboardInterrupt:
        signal.setitimer(signal.ITIMER_REAL, _AGAIN_S)
    else:
        sys.__unraisablehook__(unraisable)
