"""`shadercc verify`."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from shadercc.api import Module, load
from shadercc.cli.common.arguments import Commands
from shadercc.cli.common.input_files import InputFiles
from shadercc.cli.common.plans import add_limits, add_source_arguments, chosen_front_end, make_plans
from shadercc.cli.common.sources import names_of
from shadercc.engine.atomic_files import write_if_changed
from shadercc.engine.plans.plan import Input, Output, Plan
from shadercc.engine.plans.variants import Variant
from shadercc.errors import OptionError, ShaderError, messages_of


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("verify", help="run translations beside the original, and compare")
    parser.add_argument(
        "files", metavar="FILE", action=InputFiles, nargs="+", help="GLSL, HLSL, Slang or SPIR-V"
    )
    parser.add_argument(
        "-t",
        "--target",
        dest="targets",
        metavar="TARGET",
        action="append",
        required=True,
        help="one of those below; repeat it for several",
    )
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
    parser.add_argument("--strict", action="store_true", help="fail on 'not comparable' too")
    add_source_arguments(parser)
    parser.add_argument(
        "--program", metavar="NAME", help="the files are the stages of one program, which is drawn"
    )
    add_limits(parser, 30, "compilation or run of a shader")
    parser.set_defaults(run=_verify)


def _verify(arguments: argparse.Namespace) -> int:
    if arguments.seed < 0:
        raise OptionError("--seed must not be negative")
    try:
        from tqdm import tqdm

        from shadercc.verify import Outcome, Verifier
    except ImportError as error:
        raise OptionError(
            f'verify needs {error.name}; in shadercc\'s folder, run: pip install ".[verify]"'
        ) from None
    plans, counts = make_plans(arguments, arguments.files, arguments.targets), Counter[str]()
    names, targets = names_of(arguments.files), plans[0].targets
    # Each subject is a lone shader, or the stages of the program.
    subjects = [
        (plan, inputs)
        for plan in plans
        for inputs in ([plan.inputs] if plan.program else [(each,) for each in plan.inputs])
    ]
    settings = {name: getattr(arguments, name) for name in ("seed", "tolerance", "any_integers", "timeout")}
    with Verifier(**settings) as verifier:
        for plan, inputs in tqdm(
            subjects, unit="shader", leave=False, disable=None if subjects[1:] else True
        ):
            try:
                modules = [_loaded(each, plan, arguments) for each in inputs]
                verdicts = [
                    verifier.verify_program(modules, each)
                    if plan.program
                    else verifier.verify(modules[0], each)
                    for each in targets
                ]
            except ShaderError as error:
                tqdm.write(
                    "\n".join(each.text(arguments.error_format) for each in messages_of(error)), sys.stderr
                )
                counts["failed"] += 1
                continue
            for target, verdict in zip(targets, verdicts, strict=True):
                counts[verdict.outcome] += 1
                line = f"{plan.program or inputs[0].file}: {target.name}: {verdict}"
                if verdict.picture:
                    stem = plan.stem(Output(inputs[0], Variant(), target), names[inputs[0].file])
                    path = (
                        arguments.output / f"{f'{target.name}/{plan.program}' if plan.program else stem}.png"
                    )
                    write_if_changed(path, verdict.picture)
                    line += f"; see {path}"
                tqdm.write(line)
    if len(subjects) * len(targets) > 1:
        print(", ".join(f"{counts[name]} {name}" for name in dict.fromkeys([*Outcome, *counts])))
    return int(
        bool(
            counts[Outcome.DIFFERENT]
            or counts["failed"]
            or (arguments.strict and counts[Outcome.NOT_COMPARABLE])
        )
    )


def _loaded(input: Input, plan: Plan, arguments: argparse.Namespace) -> Module:
    options = plan.targets[0].options
    return load(
        input.file, stage=input.stage, entry_point=input.entry_point, defines=arguments.defines,
        include_path=arguments.include_path, front_end=chosen_front_end(arguments), language=plan.language,
        glsl_version=options.glsl_version, stage_macros=options.stage_macros,
        timeout=arguments.timeout, memory_limit=arguments.memory_limit,
    )  # fmt: skip
