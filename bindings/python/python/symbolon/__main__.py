"""The `symbolon` command."""

import os
import signal
import sys

from ._native import run_command


def main() -> int:
    """Puts the process in the state that a Rust program starts in, and runs the command."""
    # Python's handler only sets a flag, which nothing would read while Rust runs.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    # A file that took the number of a closed stream would get the command's output.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if stream is None:
            os.open(os.devnull, os.O_RDWR)
    return run_command(["symbolon", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
