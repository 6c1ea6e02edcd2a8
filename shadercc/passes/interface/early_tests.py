"""Leaves out early fragment tests where they change nothing, for targets that cannot ask for them."""

from shadercc.ir.nodes import root
from shadercc.ir.ops import ATOMICS, Op
from shadercc.ir.shader import Shader
from shadercc.ir.values import Storage

EARLY_TESTS = "EarlyFragmentTests"
_TESTED_OUTPUTS = ("SampleMask", "FragStencilRefEXT")


def drop_unobservable_early_tests(shader: Shader) -> None:
    if EARLY_TESTS in shader.modes and not _are_observable(shader):
        shader.modes -= {EARLY_TESTS}


def _are_observable(shader: Shader) -> bool:
    stores = (node for node in shader.nodes() if node.op is Op.STORE)
    return (
        any(node.op in (Op.KILL, Op.DEMOTE, Op.WRITE) or node.op in ATOMICS for node in shader.nodes())
        or any(root(node.args[0]).storage is Storage.STORAGE_BUFFER for node in stores)
        or any(shader.find_builtin(name, Storage.OUTPUT) for name in _TESTED_OUTPUTS)
    )
