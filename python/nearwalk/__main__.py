"""The `nearwalk` command, as the wheel installs it."""

import os
import signal
import sys

from . import _native


def main() -> int:
    # Python's own handler would only take note of Ctrl-C, and wait for the command to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # As in src/main.rs: CUDA starts sooner with one queue.
    os.environ.setdefault("CUDA_DEVICE_MAX_CONNECTIONS", "1")
    return _native.main(["nearwalk", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
