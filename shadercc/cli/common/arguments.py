"""What the commands share: `-I`, and where `-o` leads."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from shadercc.cli.common.streams import drop_unwritten, is_closed_pipe, output_is_terminal
from shadercc.engine.atomic_files import write_if_changed
from shadercc.errors import OptionError

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_include_path(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-I", dest="include_path", metavar="FOLDER", type=Path, action="append", default=[],
        help="where to look for includes, after the including file's folder",
    )  # fmt: skip


def names_folder(output: str | None) -> bool:
    return output is not None and output != "-" and (output.endswith(("/", os.sep)) or Path(output).is_dir())


def write_output(path: Path | None, content: bytes, inputs: Sequence[Path]) -> None:
    """Writes to a file that is none of the inputs, or to standard output if the path is None or `-`."""
    if path is None or str(path) == "-":
        if b"\0" in content and output_is_terminal():
            raise OptionError("the output is binary; name a file for it with -o")
        try:
            sys.stdout.buffer.write(content)
            sys.stdout.buffer.flush()
        except OSError as error:
            if not is_closed_pipe(error):
                raise
            drop_unwritten()  # the reader, such as `head`, has seen enough
    elif path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise OptionError(f"the output would overwrite the input {path}")
    elif path.is_symlink():  # such as /dev/stdout, which must not be replaced by a file
        path.write_bytes(content)
    else:
        write_if_changed(path, content)
