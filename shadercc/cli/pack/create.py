"""`shadercc pack create`."""

from functools import partial

from shadercc.cli.common.arguments import Commands
from shadercc.cli.common.bundles import add_bundle_arguments, make_bundle


def add_create_command(commands: Commands) -> None:
    parser = commands.add_parser("create", help="make a pack of sources and other packs")
    add_bundle_arguments(parser, "PACK")
    parser.set_defaults(run=partial(make_bundle, header=None))
