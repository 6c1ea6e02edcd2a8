"""`shadercc pack create`."""

from shadercc.cli.common.arguments import Commands
from shadercc.cli.common.bundles import add_bundle_arguments, make_bundle


def add_create_command(commands: Commands) -> None:
    parser = commands.add_parser("create", help="make a pack of sources and other packs")
    add_bundle_arguments(parser, "PACK")
    parser.add_argument("--no-compress", action="store_true", help="for a host that uses the pack in place")
    parser.set_defaults(run=lambda arguments: make_bundle(arguments, None, not arguments.no_compress))
