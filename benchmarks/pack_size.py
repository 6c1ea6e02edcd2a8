"""Measures packs of a physically based material with 384 variants, with and without compression."""

import gzip
import struct
from pathlib import Path

from benchmarks.measure import measure
from benchmarks.report import print_table
from benchmarks.tools import SHADERCC
from shadercc import Pack
from shadercc.package.pack.inflating import inflate_index, tables_of_index
from shadercc.package.pack.reader import items_of
from shadercc.package.pack.writer import pack_bytes

_SOURCES = [str(Path(__file__).with_name("material") / each) for each in ("material.vert", "material.frag")]
_SWITCHES = ("SKINNED", "NORMAL_MAP", "SHADOWS", "ENVIRONMENT", "CLEARCOAT", "FOG", "ALPHA_TEST")
_AXES = ["LIGHTS=1,4,8", *(f"{each}=0,1" for each in _SWITCHES)]
_TARGETS = ("spirv", "glsl330", "essl300", "hlsl50", "msl30", "wgsl")
_SELECTIONS = {"All six": _TARGETS, "essl300, wgsl": ("essl300", "wgsl"), "spirv": ("spirv",)}


def measure_pack_sizes(work: Path) -> None:
    flags = [*(f"--variant={each}" for each in _AXES), *(f"--target={each}" for each in _TARGETS)]
    measure([*SHADERCC, "pack", "create", *_SOURCES, "--program=material", *flags, "-o", "all.pack"], work)
    items, rows = list(items_of(Pack(work / "all.pack"))), []
    for name, targets in _SELECTIONS.items():
        chosen = [each for each in items if each[1].target in targets]
        plain, compressed = pack_bytes(chosen, compress=False), pack_bytes(chosen)
        index_sizes = struct.unpack_from("<2I", compressed, 20)
        sizes = (
            len(plain),
            len(gzip.compress(plain, 9)),
            len(compressed),
            *index_sizes,
            _most_inflated(compressed),
        )
        rows.append([name, *(f"{each / 1000:,.0f}" for each in sizes)])
    print_table(
        "The size of a pack",
        "A material with 384 variants, in KB.",
        [
            "Targets",
            "Uncompressed",
            "That, gzipped",
            "Compressed",
            "Its index",
            "Index, inflated",
            "Most for a shader",
        ],
        rows,
    )


def _most_inflated(pack: bytes) -> int:
    """Returns the most bytes that are inflated to read one shader."""
    tables = tables_of_index(inflate_index(pack)[0])
    block_sizes = [tables.blocks[block][2] for _, _, block in tables.blobs]
    return max(block_sizes[code] + block_sizes[reflection] for *_, code, reflection in tables.shaders)
