"""`shadercc verify`."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from shadercc.api import load
from shadercc.build.files import write_if_changed
from shadercc.build.jobs import Request
from shadercc.cli.arguments import Commands, add_translation_arguments, make_targets, relative_paths
from shadercc.errors import OptionError, ShaderError


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("verify", help="run translations beside the original, and compare")
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+")
    parser.add_argument("-t", "--target", dest="targets", metavar="TARGET", action="append", required=True)
    parser.add_argument(
        "-o",
        "--output",
        metavar="FOLDER",
        type=Path,
        default=Path("differences"),
        help="for pictures of differences",
    )
    parser.add_argument("--seed", type=int, default=0, help="chooses the inputs")
    parser.add_argument("--tolerance", type=float, help="for floats; 0 asks for the same bits")
    parser.add_argument(
        "--any-integers", action="store_true", help="inputs of any value, and not only 1 to 3"
    )
    parser.add_argument(
        "--timeout", metavar="SECONDS", type=float, default=30, help="for each run of a shader"
    )
    parser.add_argument("--strict", action="store_true", help="fail on 'not comparable' too")
    add_translation_arguments(parser)
    parser.set_defaults(run=_verify)


def _verify(arguments: argparse.Namespace) -> int:
    try:
        from tqdm import tqdm

        from shadercc.verify import Outcome, Verifier
    except ImportError as error:
        raise OptionError(
            f'verify needs {error.name}; in shadercc\'s folder, run: pip install ".[verify]"'
        ) from None
    targets, counts = make_targets(arguments.targets, arguments.options), Counter[str]()
    files = list(zip(arguments.files, relative_paths(arguments.files), strict=True))
    settings = {name: getattr(arguments, name) for name in ("seed", "tolerance", "any_integers", "timeout")}
    with Verifier(**settings) as verifier:
        for file, relative in tqdm(
            files, unit="shader", leave=False, disable=None if len(files) > 1 else True
        ):
            try:
                module = load(file, include_path=arguments.include_path)
                verdicts = [verifier.verify(module, target, arguments.entry_point) for target in targets]
            except ShaderError as error:
                tqdm.write(str(error), sys.stderr)
                counts["failed"] += 1
                continue
            for target, verdict in zip(targets, verdicts, strict=True):
                counts[verdict.outcome] += 1
                line = f"{file}: {target.name}: {verdict}"
                if verdict.picture:
                    path = arguments.output / Request(target, arguments.entry_point).paths(relative)[
                        0
                    ].with_suffix(".png")
                    write_if_changed(path, verdict.picture)
                    line += f"; see {path}"
                tqdm.write(line)
    if len(files) * len(targets) > 1:
        print(", ".join(f"{counts[name]} {name}" for name in dict.fromkeys([*Outcome, *counts])))
    return int(
        bool(
            counts[Outcome.DIFFERENT]
            or counts["failed"]
            or (arguments.strict and counts[Outcome.NOT_COMPARABLE])
        )
    )
