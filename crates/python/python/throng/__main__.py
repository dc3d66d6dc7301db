"""The `throng` command."""

import signal
import sys
from pathlib import Path

from ._throng import run_command


def main() -> int:
    """Runs the command with this process's arguments, and returns its exit status."""
    # The command sees to Ctrl-C itself, and Python's handler would not run until it had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    script = Path(sys.argv[0]).absolute()
    program = [sys.executable, "-m", "throng"] if script.name == "__main__.py" else [sys.executable, str(script)]
    return run_command(program, sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
