"""Quotes arguments for a batch file. Windows runs one through cmd.exe, which would act on `&` or `<`."""

import os
import re
from collections.abc import Sequence
from subprocess import list2cmdline

from shadercc.errors import OptionError


def command_line(arguments: Sequence[str]) -> str:
    """Returns the command line for any program, which for a batch file goes through cmd.exe."""
    if not arguments[0].lower().endswith((".bat", ".cmd")):
        return list2cmdline(arguments)
    for argument in arguments:
        if re.search(r"[%\r\n]", argument):  # quotes do not protect these
            raise OptionError(
                f"the batch file {arguments[0]} cannot be given {argument!r}, since cmd.exe would change "
                "a percent sign or a line break; name the program that it runs instead"
            )
    return f'"{os.environ["COMSPEC"]}" /d /v:off /s /c "{" ".join(map(_quoted, arguments))}"'


def _quoted(argument: str) -> str:
    if re.fullmatch(r"[\w.:/\\+-]+", argument):
        return argument
    # The program that the batch file calls reads a backslash before a quote as an escape.
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", argument)
    return '"' + escaped.replace('"', '""') + '"'
