"""The ``aeon-ordinal`` command.

Each of its commands is a module whose ``add_command`` declares the options, and names
as ``run`` the function that takes them and returns the exit status.
"""

import re
import sys
import warnings
from argparse import ArgumentParser
from collections.abc import Container, Sequence

from aeon_ordinal import __version__
from aeon_ordinal.cli import _benchmark, _fit, _predict

_COMMANDS = _fit, _predict, _benchmark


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

    def tell(message: object, *_: object) -> None:
        print(f"aeon-ordinal: {_reworded(str(message), options)}", file=sys.stderr)

    try:
        with warnings.catch_warnings():
            warnings.showwarning = tell  # type: ignore[assignment]
            return run(**options)
    except KeyboardInterrupt:
        tell("Stopped.")
        return 130
    except (ImportError, OSError, TypeError, ValueError) as error:
        tell(error)
        return 2


def _reworded(message: str, options: Container[str]) -> str:
    """Name the options that stand for the Python keywords in a message."""
    message = message.replace("use make_windows", "give --length")
    message = message.replace(
        "convert the column with .astype('category')", "give fit --categories"
    )
    words = dict.fromkeys(re.findall(r"(\w+)=", message))
    flags = [f"--{word.replace('_', '-')}" for word in words if word in options]
    return f"{message} (In this command: {', '.join(flags)}.)" if flags else message
