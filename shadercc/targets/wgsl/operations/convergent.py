"""The functions that WGSL requires all invocations to call together."""

from shadercc.ir.intrinsics import Effect, Intrinsic


class SubgroupFunction(Intrinsic):
    """A file that calls one must enable subgroups, and silence the diagnostic `subgroup_uniformity`."""

    __slots__ = ()

    def __init__(self, name: str) -> None:
        super().__init__(name, Effect.CONVERGENT)


class DerivativeFunction(Intrinsic):
    """A file that calls one must silence the diagnostic `derivative_uniformity`."""

    __slots__ = ()

    def __init__(self, name: str) -> None:
        super().__init__(name, Effect.CONVERGENT)
