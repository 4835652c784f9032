"""The way into the command. Its worker takes longest to load, so it starts while the flags are still being read."""

import sys

from helmholtz.cli import OTHER_COMMANDS
from helmholtz.runtime import worker


def main() -> int:
    if sys.argv[2:] and {"-h", "--help", *OTHER_COMMANDS}.isdisjoint(sys.argv):
        worker.start_ahead()
    from helmholtz.cli.main import main

    return main()


if __name__ == "__main__":
    sys.exit(main())
