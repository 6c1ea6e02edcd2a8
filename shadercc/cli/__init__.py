"""The command line. The exit status is 0 for success, 1 for a bad shader and 2 for a bad call."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from shadercc import __version__
from shadercc.cli.common.streams import drop_unwritten, is_closed_pipe, prepare_streams
from shadercc.frontends.libraries.crashes import is_crash
from shadercc.garbage import collect_garbage_rarely

_MODULES = ("compile", "watch", "reflect", "pack", "header", "verify", "assembly", "doctor")


class _PrintCMakeFolder(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from pathlib import Path

        print(Path(__file__).with_name("cmake").as_posix())
        parser.exit()


def make_parser(words: Sequence[str]) -> argparse.ArgumentParser:
    """Returns a parser with only the commands that these arguments need."""
    parser = argparse.ArgumentParser(prog="shadercc", description="Translates shaders for every platform.")
    parser.add_argument("--version", action="version", version=f"shadercc {__version__}")
    parser.add_argument(
        "--cmake-dir", action=_PrintCMakeFolder, nargs=0, help="print the folder of the CMake module"
    )
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in words[:1] if words and words[0] in _MODULES else _MODULES:  # each import slows the start
        import_module(f"shadercc.cli.{name}").add_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    # This is imported late, so that the front end's process starts first.
    from shadercc.errors import Interrupted, OptionError, ShaderError

    words = sys.argv[1:] if argv is None else argv
    arguments = make_parser(words).parse_args(words)
    try:
        status: int = arguments.run(arguments)
        sys.stdout.flush()
    except ShaderError as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, OptionError) else 1
    except OSError as error:
        if is_closed_pipe(error):  # the work is unfinished, so exit as a shell does for SIGPIPE
            return 141
        if is_crash(error):
            print(f"shadercc: error: the compiler crashed\n{error}", file=sys.stderr)
            return 1
        print(f"{error.filename or 'shadercc'}: error: {error.strerror or error}", file=sys.stderr)
        return 2
    except (KeyboardInterrupt, Interrupted):
        return 130
    return status


def run() -> int:
    """Runs the command as a whole process, which prints no traceback unless Python is in development mode."""
    collect_garbage_rarely()
    prepare_streams()
    is_compile = sys.argv[1:2] == ["compile"]
    try:
        if is_compile or sys.argv[1:2] in (["reflect"], ["header"]) or sys.argv[1:3] == ["pack", "create"]:
            import_module("shadercc.cli.common.head_start").warm_front_end(sys.argv[1:])
        status = main()
    except KeyboardInterrupt:
        status = 130
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        status = 1
        with suppress(OSError):
            print(f"shadercc: internal error: {error!r}; PYTHONDEVMODE=1 shows where", file=sys.stderr)
    finally:
        drop_unwritten()
    if is_compile:
        os._exit(status)  # the interpreter's shutdown would only add to one shader's time
    return status
