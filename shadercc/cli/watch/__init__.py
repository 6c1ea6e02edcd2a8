"""`shadercc watch`."""

import argparse
import signal
import sys
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path

from shadercc.cli.common.arguments import Commands
from shadercc.cli.common.streams import drop_unwritten, is_closed_pipe
from shadercc.cli.compile import add_compile_arguments
from shadercc.errors import Interrupted, MissingToolError, OptionError

_WITHOUT_FILES = {"files", "json", "scons_arguments", "jobs", "cluster", "progress", "error_format"}


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser(
        "watch", help="build the FILEs, or with none the SConstruct's shaders, and again whenever they change"
    )
    parser.add_argument("-o", "--output", metavar="FOLDER", type=Path)
    parser.add_argument("--json", action="store_true", help="prints one line of JSON for each change")
    parser.add_argument(
        "--scons", dest="scons_arguments", metavar="ARGUMENT", action="append", default=[],
        help="with no FILE, passes it to SCons, as in --scons debug=1 or --scons=-fmain.py",
    )  # fmt: skip
    add_compile_arguments(parser, needs_files=False)
    parser.set_defaults(run=_watch, default_of=parser.get_default)


def _watch(arguments: argparse.Namespace) -> int:
    if not find_spec("watchfiles"):
        raise MissingToolError('watch needs watchfiles; in shadercc\'s folder, run: pip install ".[watch]"')
    _check_flags(arguments)
    if arguments.depfile or arguments.stamp:
        raise OptionError("watch follows the includes itself, and writes no --depfile")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    try:
        with suppress(KeyboardInterrupt, Interrupted):  # it is meant to end by these, or by a closed pipe
            _build_on_changes(arguments)
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        drop_unwritten()
    return 0


def _check_flags(arguments: argparse.Namespace) -> None:
    if not arguments.files:
        flags = vars(arguments).keys() - _WITHOUT_FILES
        if any(getattr(arguments, each) != arguments.default_of(each) for each in flags):
            raise OptionError(
                "with no FILE, the SConstruct has the settings: watch then takes only --json, --scons, -j, "
                "--cluster, --progress and --error-format"
            )
    elif arguments.scons_arguments:
        raise OptionError("--scons is for following the SConstruct, so it goes with no FILE")
    elif not arguments.targets:
        raise OptionError("name a target with -t")
    elif arguments.output is None or str(arguments.output) == "-" or arguments.output.is_file():
        raise OptionError("watch writes into a folder: name one with -o")


def _build_on_changes(arguments: argparse.Namespace) -> None:
    from shadercc.cli.watch.drawn_variants import DrawnVariant, listen
    from shadercc.cli.watch.events import EventPrinter
    from shadercc.cli.watch.files import WatchedFiles
    from shadercc.cli.watch.projects import ProjectFromFlags, ProjectFromScripts
    from shadercc.cli.watch.session import Session

    printer = EventPrinter(arguments.json, arguments.error_format)
    with closing(WatchedFiles()) as files:
        project = (ProjectFromFlags if arguments.files else ProjectFromScripts)(arguments, files)
        project.load()
        with closing(Session(arguments, project, files, printer)) as session:

            def set_drawn(drawn: list[DrawnVariant]) -> None:
                session.drawn = drawn
                printer.drawing([])

            session.start()
            # Reading a terminal would stop a background job.
            if arguments.json and sys.stdin and not sys.stdin.isatty():
                listen(set_drawn, lambda cause: printer.drawing([cause]))
            session.run()


def _stop(*_: object) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)  # a second one must not interrupt the clean-up
    raise KeyboardInterrupt
