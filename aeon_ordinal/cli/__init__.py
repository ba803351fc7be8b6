"""The ``aeon-ordinal`` command.

Each of its commands is a module whose ``add_command`` declares the options, and names
as ``run`` the function that takes them and returns the exit status.
"""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence

from aeon_ordinal import __version__
from aeon_ordinal.cli import _benchmark

_COMMANDS = (_benchmark,)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status, which is 2 for bad input."""
    parser = ArgumentParser(prog="aeon-ordinal")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    for module in _COMMANDS:
        module.add_command(commands.add_parser)
    options = vars(parser.parse_args(argv))
    del options["command"]
    run = options.pop("run")
    try:
        return run(**options)
    except (ImportError, OSError, TypeError, ValueError) as error:
        print(f"aeon-ordinal: {error}", file=sys.stderr)
        return 2
