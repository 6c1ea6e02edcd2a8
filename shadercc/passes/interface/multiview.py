"""Multiview where a draw has one view and one device: the host draws each view in a pass of its own.

gl_ViewIndex        host.view_index
"""

from shadercc.ir.shader import Shader
from shadercc.ir.types import INT
from shadercc.ir.values import zero
from shadercc.passes.interface.computed_builtins import compute_builtins


def supply_view(shader: Shader) -> None:
    compute_builtins(
        shader,
        {
            "ViewIndex": lambda builder: builder.load(shader.host_value("view_index", INT)),
            "DeviceIndex": lambda _: zero(INT),
        },
    )
