"""`shadercc header`."""

import argparse

from shadercc.cli.common.arguments import Commands
from shadercc.cli.common.bundles import add_bundle_arguments, make_bundle
from shadercc.errors import OptionError
from shadercc.package.header.options import header_options


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("header", help="make a C header of sources and packs")
    add_bundle_arguments(parser, "HEADER")
    parser.add_argument("--prefix", metavar="TEXT", default="", help="starts every name")
    parser.add_argument(
        "--type", dest="types", metavar="NAME=TYPE", action="append", default=[],
        help="your own type for a vector or matrix, as in vec3=glm::vec3",
    )  # fmt: skip
    parser.add_argument(
        "--include", dest="includes", metavar="HEADER", action="append", default=[],
        help="a header that declares those types: a path, or one in angle brackets",
    )  # fmt: skip
    parser.add_argument("--embed", action="store_true", help="adds the code, or the native step's binary")
    parser.set_defaults(run=_header)


def _header(arguments: argparse.Namespace) -> int:
    types: dict[str, str] = {}
    for name, equals, own in (each.partition("=") for each in arguments.types):
        if not equals:
            raise OptionError(f"--type {name} lacks your own type, as in --type vec3=glm::vec3")
        if types.setdefault(name, own) != own:
            raise OptionError(f"'{name}' is given two types")
    return make_bundle(
        arguments, header_options(arguments.prefix, types, arguments.includes, arguments.embed)
    )
