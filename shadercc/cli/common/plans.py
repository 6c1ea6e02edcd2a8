"""The arguments that say how sources are compiled, and the plans that they make."""

import argparse
import ast
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields
from itertools import groupby
from pathlib import Path
from typing import Any

from shadercc.cli.common.arguments import add_include_path
from shadercc.engine.plans.plan import Plan, checked_stages, file_inputs, program_inputs
from shadercc.engine.plans.variants import Variants
from shadercc.engine.plans.workspace import Workspace
from shadercc.errors import ERROR_FORMATS, OptionError, SourceLocation, suggestion
from shadercc.frontends.children.limits import (
    DEFAULT_MEMORY_LIMIT,
    DEFAULT_TIMEOUT,
    MEMORY_LIMITS,
    TIMEOUTS,
    is_memory_limit,
    is_timeout,
)
from shadercc.frontends.dispatch import checked_front_end
from shadercc.frontends.recipe import FRONT_ENDS, checked_language
from shadercc.sources.file_system import clean_path
from shadercc.targets.target import LANGUAGES, Target, over_shared_options


def add_source_arguments(parser: argparse.ArgumentParser) -> None:
    add_include_path(parser)
    parser.add_argument(
        "-D", dest="defines", metavar="NAME[=VALUE]", action="append", default=[], help="a macro"
    )
    parser.add_argument(
        "-e", "--entry-point", dest="entry_points", metavar="[STAGE:]NAME", action="append", default=[],
        help="an entry point, for a source that has several",
    )  # fmt: skip
    parser.add_argument("--stage", help="the shader's stage, if the file's name does not give it")
    parser.add_argument("--stages", metavar="A,B", help="the stages of a file that holds several")
    parser.add_argument("--language", help=f"the sources' language: {', '.join(FRONT_ENDS)}")
    parser.add_argument(
        "--front-end", metavar="NAME_OR_COMMAND", help="shaderc, dxc, slang, or a list of arguments"
    )
    parser.add_argument("--error-format", choices=ERROR_FORMATS, default="gcc", help="the format of messages")
    parser.add_argument(
        "--option", dest="options", metavar="[TARGET:]NAME=VALUE", action="append", default=[],
        help="for one target, or for all that have the option; NAME.KEY=VALUE sets one item of a table",
    )  # fmt: skip
    options = {each.name: each for language in LANGUAGES.values() for each in fields(language.options)}
    described = (f"  {name:24}{each.metadata['help']}" for name, each in options.items())
    targets = (f"  {' '.join(names)}" for _, names in groupby(LANGUAGES, LANGUAGES.get))
    parser.epilog = "\n".join(["targets:", *targets, "", "target options:", *described])
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.set_defaults(program=None, axes=[], variant_limit=1)


def add_plan_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--program", metavar="NAME", help="the files are the stages of one program")
    parser.add_argument(
        "--variant", dest="axes", metavar="[constants.]NAME=A,B", action="append", default=[],
        help="an axis of variants",
    )  # fmt: skip
    parser.add_argument(
        "--variant-limit", metavar="N", type=int, default=1024, help="more variants than this is an error"
    )
    add_limits(parser)


def add_limits(
    parser: argparse.ArgumentParser, seconds: float = DEFAULT_TIMEOUT, of: str = "job or command"
) -> None:
    parser.add_argument(
        "--timeout", metavar="SECONDS", type=_seconds, default=seconds,
        help=f"for each {of}; {seconds} by default",
    )  # fmt: skip
    parser.add_argument(
        "--memory-limit", metavar="MIB", type=mebibytes, default=DEFAULT_MEMORY_LIMIT,
        help=f"for the process that compiles a shader; {DEFAULT_MEMORY_LIMIT} by default",
    )  # fmt: skip


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if is_timeout(float(text)):
            return float(text)
    raise argparse.ArgumentTypeError(f"must be {TIMEOUTS}, not '{text}'")


def mebibytes(text: str) -> int:
    with suppress(ValueError):
        if is_memory_limit(int(text)):
            return int(text)
    raise argparse.ArgumentTypeError(f"must be {MEMORY_LIMITS}, not '{text}'")


def make_workspace(arguments: argparse.Namespace) -> Workspace:
    folders = tuple(map(clean_path, arguments.include_path))
    return Workspace(folders, None, arguments.timeout, arguments.memory_limit)


def chosen_front_end(arguments: argparse.Namespace) -> Any:
    return checked_front_end(arguments.front_end and _parsed(arguments.front_end))


def make_plans(arguments: argparse.Namespace, files: Sequence[Path], languages: Sequence[str]) -> list[Plan]:
    for file in set(files).intersection(getattr(arguments, "files", files)):  # and not those found in folders
        _check_readable(file)
    targets = over_shared_options(_targets(languages, arguments.options), {"defines": arguments.defines})
    variants = _variants(arguments)
    front_end, names = chosen_front_end(arguments), list(dict.fromkeys(map(clean_path, files)))
    front_ends = dict.fromkeys(FRONT_ENDS, front_end) if front_end else {}
    language = None if arguments.language is None else checked_language(arguments.language)
    stages = [] if arguments.stages is None else checked_stages(arguments.stages.replace(",", " ").split())
    if arguments.program is None:
        groups = [
            file_inputs(name, arguments.stage, stages, arguments.entry_points or [None]) for name in names
        ]
    elif arguments.stage:
        raise OptionError(
            "a program has several stages, so it takes no --stage; use -e vertex:vs_main, or --stages"
        )
    elif all(":" in each for each in arguments.entry_points):
        groups = [
            program_inputs(
                arguments.program, names, dict(each.split(":", 1) for each in arguments.entry_points), stages
            )
        ]
    else:
        raise OptionError("a program's entry points need their stages, as in -e vertex:vs_main")
    return [
        Plan(tuple(inputs), tuple(targets), variants, arguments.program, front_ends, language)
        for inputs in groups
    ]


def _check_readable(file: Path) -> None:
    """Rejects a source that cannot be opened, or that is a pipe, since a source is read more than once."""
    if str(file) != "-":
        with file.open("rb", buffering=0) as opened:
            if opened.seekable():
                return
    raise OptionError("a source must be a file; only asm and dis read a pipe", SourceLocation(str(file)))


def _variants(arguments: argparse.Namespace) -> Variants | None:
    defines: dict[str, Any] = {}
    constants: dict[str, Any] = {}
    for axis in arguments.axes:
        name, _, values = axis.partition("=")
        # A define's value is its text, except true and false.
        parsed = [
            _parsed(each) if "." in name or each.lower() in ("true", "false") else each
            for each in values.split(",")
            if each
        ]
        table, key = constants if name.startswith("constants.") else defines, name.removeprefix("constants.")
        if not parsed or key in table:
            raise OptionError(f"give the axis once, with all of its values, as in --variant {name}=0,1")
        table[key] = parsed
    return Variants(defines, constants=constants, limit=arguments.variant_limit) if arguments.axes else None


def _targets(languages: Sequence[str], settings: Sequence[str]) -> list[Target]:
    """Returns the targets with their options. A setting for one target wins over one for all."""
    targets: dict[str, Target] = {}
    for label, _, language in (each.rpartition("=") for each in languages):
        target = Target(language, label or None)
        if targets.setdefault(target.name, target) != target:
            raise OptionError(f"two targets are named '{target.name}'")
    for setting in sorted(settings, key=lambda each: ":" in each.partition("=")[0]):
        key, equals, text = setting.partition("=")
        only, _, path = key.rpartition(":")
        name, _, item = path.partition(".")
        name = name.replace("-", "_")
        if only and only not in targets:
            raise OptionError(f"--option {setting} names no target of this call{suggestion(only, targets)}")
        value = True if not equals else text if name == "defines" and item else _parsed(text)
        addressed = [only] if only else list(targets)
        for language in [each for each in addressed if hasattr(targets[each].options, name)] or addressed:
            targets[language] = targets[language].with_options(**{name: {item: value} if item else value})
    return list(targets.values())


def _parsed(text: str) -> Any:
    is_command = sys.platform == "win32" and text.startswith("[")
    # The backslashes in `tools\bin\fxc.exe` are no escapes, but those that JSON needs for a command are.
    literal = (
        re.sub(r'(\\[\\"]|\\u[0-9a-f]{4})|\\', lambda match: match[1] or r"\\", text) if is_command else text
    )
    try:
        return ast.literal_eval(text.title() if text.lower() in ("true", "false", "none") else literal)
    except (ValueError, SyntaxError, TypeError):
        return text
