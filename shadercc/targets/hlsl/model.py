"""A shader model, and what it refuses."""

from shadercc.errors import UnsupportedError
from shadercc.ir.nodes import unsupported
from shadercc.spirv.module import Instruction


class Model:
    def __init__(self, target: str) -> None:
        self.target = target
        self.version = int(target.removeprefix("hlsl"))
        self.is_fxc = self.version < 60

    def require(self, version: int, what: str, origin: Instruction | None) -> None:
        if self.version < version:
            raise self.refuse(origin, what, f"hlsl{version} or later")

    def refuse(
        self, origin: Instruction | None, what: str, remedy: str = "vkglsl or spirv"
    ) -> UnsupportedError:
        return unsupported(origin, f"{self.target} cannot express {what}; use {remedy}")
