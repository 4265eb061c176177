"""The `headrace` command."""

import signal
import sys

from headrace import _core


def main() -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    return _core.main(sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
