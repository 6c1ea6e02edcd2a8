"""The command line. Exit status: 0 done, 1 a shader is at fault, 2 the call is."""

import argparse
import sys
from collections.abc import Sequence

from shadercc import __version__
from shadercc.cli import assembly, compile, doctor, pack, reflect, verify
from shadercc.errors import Interrupted, OptionError, ShaderError


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="shadercc", description="Translates shaders for every platform.")
    parser.add_argument("--version", action="version", version=f"shadercc {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (compile, reflect, pack, verify, assembly, doctor):
        module.add_commands(commands)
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
