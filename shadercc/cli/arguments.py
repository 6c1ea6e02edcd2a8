"""The arguments that several commands share."""

import argparse
import ast
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

from shadercc.build.files import write_if_changed
from shadercc.errors import OptionError, suggestion
from shadercc.targets.target import Target

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_include_path(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-I", dest="include_path", metavar="FOLDER", type=Path, action="append", default=[],
        help="where to look for includes, after the including file's folder",
    )  # fmt: skip


def make_targets(languages: Sequence[str], settings: Sequence[str]) -> list[Target]:
    """A setting for one target wins over one for all, in whatever order they come."""
    targets: dict[str, Target] = {}
    for label, _, language in (each.rpartition("=") for each in languages):
        target = Target(language, label or None)
        if targets.setdefault(target.name, target) != target:
            raise OptionError(f"two targets are named '{target.name}'")
    for setting in sorted(settings, key=lambda each: ":" in each.partition("=")[0]):
        key, equals, text = setting.partition("=")
        only, _, path = key.rpartition(":")
        name, _, item = path.replace("-", "_").partition(".")
        if only and only not in targets:
            raise OptionError(f"--option {setting} names no target of this call{suggestion(only, targets)}")
        value = True if not equals else text if name == "defines" and item else parse_value(text)
        addressed = [only] if only else list(targets)
        for language in [each for each in addressed if hasattr(targets[each].options, name)] or addressed:
            targets[language] = targets[language].with_options(**{name: {item: value} if item else value})
    return list(targets.values())


def parse_value(text: str) -> Any:
    try:
        return ast.literal_eval(text.title() if text.lower() in ("true", "false", "none") else text)
    except (ValueError, SyntaxError):
        return text


def write_output(path: Path | None, content: bytes, inputs: Sequence[Path]) -> None:
    """To standard output if there is no path, or it is `-`."""
    if path is None or str(path) == "-":
        if b"\0" in content and sys.stdout.isatty():
            raise OptionError("the output is binary; name a file for it with -o")
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    elif path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise OptionError(f"the output would overwrite the input {path}")
    else:
        write_if_changed(path, content)


def print_warnings(warnings: Sequence[str]) -> None:
    for warning in warnings:
        print(warning, file=sys.stderr)


def relative_paths(files: list[Path]) -> list[Path]:
    """From the current folder, as the builders have it; if any file is elsewhere, from their common one."""
    paths = [file.parent.resolve(strict=True) / file.name for file in files]
    base = Path.cwd().resolve()
    if not all(path.is_relative_to(base) for path in paths):
        if len({path.anchor for path in paths}) > 1:
            raise OptionError("the files are on different drives; give those of each drive to one call")
        base = Path(os.path.commonpath([path.parent for path in paths]))
    return [path.relative_to(base) for path in paths]
