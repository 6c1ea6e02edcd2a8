"""What the versions of every language share: how they refuse."""

from shadercc.errors import UnsupportedError
from shadercc.ir.nodes import Barrier, unsupported
from shadercc.spirv.module import Instruction

FIX_CONSTANT = "the option 'constants' to fix it"


class BaseDialect:
    usual_remedy = "vkglsl or spirv"

    def __init__(self, target: str) -> None:
        self.target = target

    def refuse(self, origin: Instruction | None, what: str, remedy: str = "") -> UnsupportedError:
        return unsupported(origin, f"{self.target} cannot express {what}; use {remedy or self.usual_remedy}")

    def check_barrier(self, barrier: Barrier, has_workgroup: bool) -> None:
        if barrier.waits_for == "device" or (barrier.waits_for == "workgroup" and not has_workgroup):
            raise self.refuse(barrier.origin, f"a barrier for the whole {barrier.waits_for} here")
