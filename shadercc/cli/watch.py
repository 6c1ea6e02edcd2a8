"""`shadercc watch`."""

import argparse
import signal
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path

from shadercc.cli.arguments import Commands
from shadercc.cli.compile import add_compile_arguments
from shadercc.cli.streams import is_closed_pipe
from shadercc.errors import Interrupted, MissingToolError, OptionError


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("watch", help="compile, and again whenever a source or an include changes")
    parser.add_argument("-o", "--output", metavar="FOLDER", type=Path, required=True)
    parser.add_argument("--json", action="store_true", help="prints one line of JSON for each change")
    add_compile_arguments(parser)
    parser.set_defaults(run=_watch)


def _watch(arguments: argparse.Namespace) -> int:
    if not find_spec("watchfiles"):
        raise MissingToolError('watch needs watchfiles; in shadercc\'s folder, run: pip install ".[watch]"')
    if str(arguments.output) == "-" or arguments.output.is_file():
        raise OptionError("watch writes into a folder: name one with -o")
    if arguments.depfile:
        raise OptionError("watch follows the includes itself, and writes no --depfile")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    try:
        with suppress(KeyboardInterrupt, Interrupted):  # it is meant to end by these, or by a closed pipe
            _build_on_changes(arguments)
    except OSError as error:
        if not is_closed_pipe(error):
            raise
    return 0


def _build_on_changes(arguments: argparse.Namespace) -> None:
    from shadercc.cli.watch_events import Printer
    from shadercc.cli.watch_files import Files
    from shadercc.cli.watch_session import Session

    printer = Printer(arguments.json, arguments.error_format)
    with closing(Files()) as files, closing(Session(arguments, files)) as session:
        printer.ready(session.start())
        while True:
            printer.change(*session.next_change())


def _stop(*_: object) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)  # a second one must not break off the cleaning up
    raise KeyboardInterrupt
