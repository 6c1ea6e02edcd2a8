"""A shader model, which refuses what needs a later one."""

from shadercc.spirv.module import Instruction
from shadercc.targets.dialect import BaseDialect


class ShaderModel(BaseDialect):
    def __init__(self, target: str) -> None:
        super().__init__(target)
        self.version = int(target.removeprefix("hlsl"))
        self.is_fxc = self.version < 60

    def require(self, version: int, what: str, origin: Instruction | None) -> None:
        if self.version < version:
            raise self.refuse(origin, what, f"hlsl{version} or later")
