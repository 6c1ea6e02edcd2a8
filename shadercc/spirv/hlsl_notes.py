"""HLSL notes: facts about an HLSL source that SPIR-V cannot express, which the front ends add to the module.

- An OpSourceExtension marks the module, and others hold the root signature and the wave sizes.
- UserSemantic has a resource's register, or a stage variable's semantic and then perhaps "column_major".
- UserTypeGOOGLE has a resource's type, and CounterBuffer its counter, as DXC writes them.

The `spirv` target takes these out, since a driver needs extensions to accept them.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from shadercc.spirv.grammar import name_of
from shadercc.spirv.module import Instruction, SpirvModule

_MARK, _ROOT_SIGNATURE = "shadercc HLSL layout: ", "shadercc HLSL root signature: "
_WAVE_SIZE = "shadercc HLSL wave size: "
_NOTE_DECORATIONS = ("UserSemantic", "UserTypeGOOGLE", "CounterBuffer")
_EXTENSIONS = ("SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_user_type", "SPV_GOOGLE_decorate_string")
COUNTER = "counter"  # the register class of a buffer's counter, which has its buffer's number
# In a texture's type, such as "rwtexture2d:<unorm float4>": the qualifier and the number of channels.
TEXEL_TYPE = re.compile(r"<(?:([su]norm) )?\w*?([1-4]?)(?:,\d+)?>")


class Register(NamedTuple):
    kind: str  # b, t, s, u or COUNTER
    number: int
    space: int = 0

    def __str__(self) -> str:
        return f"{self.kind}{self.number}" + f", space{self.space}" * bool(self.space)


def parse_register(text: str) -> Register | None:
    match = re.fullmatch(rf"([btsu]|{COUNTER})(\d{{1,10}})(?:, space(\d{{1,10}}))?", text)
    return Register(match[1], int(match[2]), int(match[3] or 0)) if match else None


class HlslSource(NamedTuple):
    """The notes that apply to a whole module."""

    layout: str  # "direct3d" or "vulkan"
    root_signature: str = ""  # string literals, as the source has them
    # The arguments of `[WaveSize]`, by entry point. An empty name stands for the only one.
    wave_sizes: tuple[tuple[str, str], ...] = ()

    @property
    def is_direct3d(self) -> bool:
        return self.layout == "direct3d"

    def notes(self) -> Iterator[str]:
        yield _MARK + self.layout
        if self.root_signature:
            yield _ROOT_SIGNATURE + self.root_signature
        yield from (f"{_WAVE_SIZE}{name}={size}" for name, size in self.wave_sizes)

    def wave_size(self, entry_point: str) -> str:
        return next((size for name, size in self.wave_sizes if name in ("", entry_point)), "")


def model_for_wave_size(arguments: str) -> int | None:
    """Returns the first shader model that takes these arguments, or None if they are not plain numbers."""
    if not re.fullmatch(r"\d+(?:, \d+){0,2}", arguments):
        return None
    return 68 if "," in arguments else 66


def hlsl_source(module: SpirvModule) -> HlslSource | None:
    """Reads a module's notes. Returns None unless one of shadercc's front ends compiled it from HLSL."""
    head = takewhile(lambda each: not each.name.startswith(("OpName", "OpType")), module.instructions)
    texts = [each.string(0) for each in head if each.name == "OpSourceExtension"]
    layout, root_signature = (
        next((each.removeprefix(start) for each in texts if each.startswith(start)), "")
        for start in (_MARK, _ROOT_SIGNATURE)
    )
    sizes = (
        each.removeprefix(_WAVE_SIZE).partition("=")[::2] for each in texts if each.startswith(_WAVE_SIZE)
    )
    return HlslSource(layout, root_signature, tuple(sizes)) if layout else None


def without_notes(module: SpirvModule) -> SpirvModule:
    return replace(module, instructions=[each for each in module.instructions if not _is_note(each)])


def _is_note(instruction: Instruction) -> bool:
    name = instruction.name
    if name.startswith(("OpDecorate", "OpMemberDecorate")):
        return name_of("Decoration", instruction.words[1 + name.startswith("OpMember")]) in _NOTE_DECORATIONS
    if name == "OpExtension":
        return instruction.string(0) in _EXTENSIONS
    return name == "OpSourceExtension" and instruction.string(0).startswith(
        (_MARK, _ROOT_SIGNATURE, _WAVE_SIZE)
    )
