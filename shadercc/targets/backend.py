"""What a target works with. Its package has a function `emit(source, entry_point, target) -> Emitted`."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

from shadercc.errors import Place
from shadercc.ir.check import check
from shadercc.ir.shader import Shader
from shadercc.lift.entry import lift
from shadercc.lift.index import Index
from shadercc.reflect.model import Reflection
from shadercc.spirv.module import Instruction, SpirvModule
from shadercc.spirv.rewrites import specialise
from shadercc.targets.options import Constants

Pass = Callable[[Shader], object]


class Source:
    """A module with some constants fixed. It lifts each entry point once, for all targets."""

    def __init__(self, module: SpirvModule, constants: Constants) -> None:
        self.module, typos = specialise(module, constants) if constants else (module, [])
        self.warnings = dict(module.warnings) | dict.fromkeys(typos, Place(module.file))
        self.index = Index(self.module)
        self._is_specialised = len(self.module.instructions) != len(module.instructions)
        self._lifted: dict[Instruction, Shader] = {}

    def lowered(self, entry_point: str | None, passes: Iterable[Pass]) -> Shader:
        entry = self.index.entry_point(entry_point)
        if entry.instruction not in self._lifted:
            self._lifted[entry.instruction] = lift(self.index, entry, folding=self._is_specialised)
        shader, checking = self._lifted[entry.instruction].clone(), os.environ.get("SHADERCC_CHECK_IR")
        for run in passes:
            run(shader)
            if checking:
                check(shader)
        return shader


class Emitted(NamedTuple):
    code: str | bytes
    reflection: Reflection
    warnings: dict[str, Place]
