"""The command line. Exit status: 0 done, 1 a shader is at fault, 2 the call is."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from shadercc import __version__
from shadercc.errors import Interrupted, OptionError, ShaderError
from shadercc.garbage import collect_garbage_rarely

_MODULES = ("compile", "watch", "reflect", "pack", "verify", "assembly", "doctor")


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="shadercc", description="Translates shaders for every platform.")
    parser.add_argument("--version", action="version", version=f"shadercc {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    words = sys.argv[1:] if argv is None else argv
    for name in words[:1] if words and words[0] in _MODULES else _MODULES:  # each import slows the start
        import_module(f"shadercc.cli.{name}").add_commands(commands)
    arguments = parser.parse_args(argv)
    try:
        status: int = arguments.run(arguments)
    except ShaderError as error:
        print(error, file=sys.stderr)
        return 2 if isinstance(error, OptionError) else 1
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        return 0
    except OSError as error:
        print(f"{error.filename or 'shadercc'}: error: {error.strerror or error}", file=sys.stderr)
        return 2
    except (KeyboardInterrupt, Interrupted):
        return 130
    return status


def run() -> int:
    """As a whole process."""
    collect_garbage_rarely()
    if sys.argv[1:2] != ["compile"]:
        return main()
    import_module("shadercc.cli.head_start").warm_front_end(sys.argv[2:])
    status = main()
    with suppress(BrokenPipeError):
        sys.stdout.flush()
    os._exit(status)  # taking the interpreter and glslang apart would add a twentieth to one shader
