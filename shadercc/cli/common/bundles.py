"""What `pack create` and `header` share: each makes one file from sources, folders and packs."""

import argparse
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from shadercc.cli.common.arguments import names_folder, write_output
from shadercc.cli.common.building import add_build_arguments, build_plans
from shadercc.cli.common.depfile import check_depfile, write_depfile
from shadercc.cli.common.input_files import InputFiles
from shadercc.cli.common.loose_files import ProtectedInputs, files_read_by
from shadercc.cli.common.plans import add_plan_arguments, add_source_arguments, make_plans, make_workspace
from shadercc.cli.common.sources import SourceSet
from shadercc.engine.bundling import bundle_bytes, items_of_plan, write_bundle
from shadercc.errors import OptionError, ShaderError, SourceLocation, suggestion
from shadercc.package.header.options import HeaderOptions
from shadercc.package.pack.format import MAGIC
from shadercc.package.pack.reader import Pack, items_of
from shadercc.sources.file_system import clean_path


def add_bundle_arguments(parser: argparse.ArgumentParser, output_name: str) -> None:
    parser.add_argument(
        "files", metavar="FILE", action=InputFiles, nargs="+", help="sources, folders of them, and packs"
    )
    parser.add_argument(
        "-t", "--target", dest="targets", metavar="[NAME=]TARGET", action="append", help="for the sources"
    )
    parser.add_argument("-o", "--output", metavar=output_name, required=True)
    parser.add_argument(
        "--keep-target", dest="kept_targets", metavar="NAME", action="append", default=[],
        help="takes only this target from the packs; repeat it for several",
    )  # fmt: skip
    add_build_arguments(parser)
    add_source_arguments(parser)
    add_plan_arguments(parser)


def make_bundle(arguments: argparse.Namespace, header: HeaderOptions | None, compress: bool = False) -> int:
    """Makes a header if it is given options for one, or else a pack. Returns the exit status."""
    given, output = list(dict.fromkeys(arguments.files)), Path(arguments.output)
    packs = [each for each in given if _is_pack(each)]
    others = [each for each in given if each not in packs]
    _check_flags(arguments, packs, others)
    sources = SourceSet.of(others, None, (), arguments.root)
    files, listed = sources.list_now() if others else ([], set())
    plans = make_plans(arguments, files, arguments.targets) if files else []
    workspace = make_workspace(arguments)
    inputs = ProtectedInputs.of([*given, *files_read_by(plans, workspace)])
    inputs.check_output(output)
    check_depfile(arguments, inputs, has_files=arguments.output != "-")

    opened, kept = {str(path): Pack(path) for path in packs}, set(arguments.kept_targets)
    known = {target for pack in opened.values() for target in pack.targets}
    for name in sorted(kept - known):
        raise OptionError(f"no pack here has the target '{name}'{suggestion(name, known, cutoff=0)}")
    # One shader is inflated at a time, since a small pack may hold more than fits in memory.
    merged = (
        (path, item)
        for path, pack in opened.items()
        for _, item in items_of(pack)
        if item.target in (kept or known)
    )
    with_code = header is None or header.embed
    results = list(build_plans(arguments, plans, workspace, with_native=with_code)) if plans else []
    if status := max((each.report.status for each in results), default=0):
        return status
    names = {input.file: sources.name(input.file) for plan in plans for input in plan.inputs}
    made = (
        items_of_plan(e.plan, range(e.plan.output_count), names, e.products.read, with_code) for e in results
    )
    items = chain(merged, chain.from_iterable(made))
    try:
        if arguments.output == "-" or output.is_symlink():
            write_output(output, bundle_bytes(items, header, compress), given)
        else:
            write_bundle(str(output), items, header, compress)
    except (LookupError, TypeError, AttributeError) as error:
        if not (header and packs):
            raise
        # A pack's reader checks only that the reflection is JSON.
        where = SourceLocation(", ".join(map(str, packs)))
        raise ShaderError(f"the reflection does not follow its schema: {error!r}", where) from error
    write_depfile(arguments, [output], listed.union(map(clean_path, packs), *(e.files_read for e in results)))
    return 0


def _check_flags(arguments: argparse.Namespace, packs: Sequence[Path], sources: Sequence[Path]) -> None:
    if sources and not arguments.targets:
        raise OptionError(f"{sources[0]} is not a pack, so it needs a target: name one with -t")
    if not sources and (arguments.targets or arguments.program or arguments.axes or arguments.options):
        raise OptionError("packs are merged as they are: -t, --program, --variant and --option need sources")
    if arguments.kept_targets and not packs:
        raise OptionError("--keep-target chooses among the targets of packs; for sources, use -t")
    if names_folder(arguments.output):
        raise OptionError(f"the output is one file, and {arguments.output} is a folder")


def _is_pack(path: Path) -> bool:
    """Recognises a pack by its suffix too, so that one whose start is damaged is reported as a pack."""
    if path.is_dir():
        return False
    with path.open("rb") as file:
        return path.suffix.lower() == ".pack" or file.read(len(MAGIC)) == MAGIC
