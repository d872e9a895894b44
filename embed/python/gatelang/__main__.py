"""The `gatelang` command, which is the native program inside the package."""

import os
import signal
import sys


def main() -> None:
    program = os.path.join(os.path.dirname(__file__), "bin", "gatelang")
    # Python ignores SIGPIPE, and the program would inherit that disposition.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(program, ["gatelang", *sys.argv[1:]])


if __name__ == "__main__":
    main()
