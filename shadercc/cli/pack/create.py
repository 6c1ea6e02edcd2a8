"""`shadercc pack create`."""

import argparse
from itertools import chain
from pathlib import Path

from shadercc.cli.common.arguments import Commands, write_output
from shadercc.cli.common.building import add_build_arguments, build_plans
from shadercc.cli.common.depfile import write_depfile
from shadercc.cli.common.input_files import InputFiles
from shadercc.cli.common.loose_files import ProtectedInputs, files_read_by
from shadercc.cli.common.plans import add_plan_arguments, add_source_arguments, make_plans, make_workspace
from shadercc.cli.common.sources import names_of
from shadercc.engine.bundling import items_of_plan, write_bundle
from shadercc.errors import OptionError
from shadercc.package.pack.format import MAGIC
from shadercc.package.pack.reader import Pack, items_of
from shadercc.package.pack.writer import pack_bytes
from shadercc.sources.file_system import clean_path


def add_create_command(commands: Commands) -> None:
    parser = commands.add_parser("create", help="make a pack of sources and other packs")
    parser.add_argument(
        "files", metavar="FILE", action=InputFiles, nargs="+", help="sources, and packs to merge"
    )
    parser.add_argument(
        "-t", "--target", dest="targets", metavar="[NAME=]TARGET", action="append", help="for the sources"
    )
    parser.add_argument("-o", "--output", metavar="PACK", type=Path, required=True)
    add_build_arguments(parser)
    add_source_arguments(parser)
    add_plan_arguments(parser)
    parser.set_defaults(run=_create)


def _create(arguments: argparse.Namespace) -> int:
    files = list(dict.fromkeys(arguments.files))
    packs = [each for each in files if _is_pack(each)]
    sources = [each for each in files if each not in packs]
    if sources and not arguments.targets:
        raise OptionError(f"{sources[0]} is not a pack, so it needs a target: name one with -t")
    if not sources and (arguments.targets or arguments.program or arguments.axes or arguments.options):
        raise OptionError("packs are merged as they are: -t, --program, --variant and --option need sources")
    if arguments.depfile and str(arguments.output) == "-":
        raise OptionError("--depfile needs the output to be a file")
    plans = make_plans(arguments, sources, arguments.targets) if sources else []
    workspace, names = make_workspace(arguments), names_of(sources)
    inputs = ProtectedInputs.of([*files, *files_read_by(plans, workspace)])
    for each in (arguments.output, arguments.depfile):
        inputs.check_output(each)
    merged = [(str(path), item) for path in packs for _, item in items_of(Pack(path))]
    results = list(build_plans(arguments, plans, workspace, lambda _: None)) if plans else []
    if status := max((each.report.status for each in results), default=0):
        return status
    made = (items_of_plan(e.plan, range(e.plan.output_count), names, e.products.read, True) for e in results)
    items = chain(merged, chain.from_iterable(made))
    if str(arguments.output) == "-" or arguments.output.is_symlink():
        write_output(arguments.output, pack_bytes(items), files)
    else:
        write_bundle(str(arguments.output), items, None)
    write_depfile(
        arguments, [arguments.output], set(map(clean_path, packs)).union(*(e.files_read for e in results))
    )
    return 0


def _is_pack(path: Path) -> bool:
    """Recognises a pack by its suffix too, so that one whose start is damaged is reported as a pack."""
    with path.open("rb") as file:
        return path.suffix.lower() == ".pack" or file.read(len(MAGIC)) == MAGIC
