"""`shadercc doctor`."""

import argparse
import platform
import shutil
from collections.abc import Iterator
from importlib import metadata
from importlib.machinery import ExtensionFileLoader
from importlib.util import find_spec

from shadercc import __version__
from shadercc.cli.common.arguments import Commands
from shadercc.engine.store.fingerprint import fingerprint
from shadercc.errors import MissingToolError
from shadercc.frontends.dispatch import identity, library
from shadercc.frontends.recipe import default_front_end

_FRONT_ENDS = {"shaderc": "libshaderc (GLSL)", "dxc.library": "DXC (HLSL)", "slang": "Slang (Slang, HLSL)"}
_EXTRAS = {"verify": "vulkan", "webgpu": "wgpudawn", "watch": "watchfiles", "cluster": "distributed"}
_PROGRAMS = ("dxc", "fxc", "xcrun", "clang")


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("doctor", help="list the compilers and extras that were found")
    parser.set_defaults(run=_doctor)


def _doctor(_: argparse.Namespace) -> int:
    for name, finding in _findings():
        print(f"{name:26}{finding}")
    return 0


def _findings() -> Iterator[tuple[str, str]]:
    yield "shadercc", f"{__version__}, build {fingerprint()}, on Python {platform.python_version()}"
    yield "core", "compiled with mypyc" if _is_compiled() else "plain Python"
    yield "SCons", _version("scons") or "missing: pip install scons"
    for name, title in _FRONT_ENDS.items():
        try:
            yield title, f"{library(name).files()[0]}, build {library(name).identity()}"
        except MissingToolError as error:
            yield title, f"missing: {error.cause.partition('; ')[2]}"
    in_use = default_front_end("hlsl")
    yield "HLSL is compiled with", {"dxc": "DXC", "slang": "Slang"}[in_use] if identity(in_use) else "nothing"
    for extra, package in _EXTRAS.items():
        version = _version(package)
        yield f"extra '{extra}'", f"{package} {version}" if version else f'missing: pip install ".[{extra}]"'
    for program in _PROGRAMS:
        yield program, shutil.which(program) or "not on PATH"


def _is_compiled() -> bool:
    spec = find_spec("shadercc.ir.nodes")
    return spec is not None and isinstance(spec.loader, ExtensionFileLoader)


def _version(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None
