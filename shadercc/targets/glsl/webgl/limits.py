"""WebGL's limits, and the refusal of code that no pass could bring within them."""

from shadercc.errors import UnsupportedError
from shadercc.ir.nodes import Block, Call, Construct, Function, Node, unsupported
from shadercc.ir.ops import Op
from shadercc.ir.shader import Shader
from shadercc.ir.statements import walk_with_expressions
from shadercc.ir.types import Struct, Type, innermost
from shadercc.passes.runner import TakesStatements
from shadercc.spirv.module import Instruction

DEEPEST_STRUCT = 4  # a block counts as one
MOST_SCALARS = 16_383  # in one constant, or one variable that is not a uniform
MOST_SCALARS_IN_ALL = 4_194_304
# ANGLE's syntax tree may be 256 deep. This leaves room for the function, a declaration and constructors.
_DEEPEST_TREE = 244
_DEEPEST_CALLS = 256
_MOST_PARAMETERS = 255
_SURELY_SHALLOW = 64  # no expression is deep enough to matter in a statement above this level


def beyond_webgl(origin: Instruction | None, what: str) -> UnsupportedError:
    return unsupported(origin, f"WebGL does not take {what}; for OpenGL ES, turn off the option 'webgl'")


def struct_depth(type: Type) -> int:
    inner = innermost(type)
    if not isinstance(inner, Struct):
        return 0
    return 1 + max(map(struct_depth, {each.type for each in inner.members}), default=0)


def levels_of(construct: Construct) -> int:
    """Counts the levels of ANGLE's syntax tree between a construct and the statements inside it."""
    return 3 if construct.op is Op.SWITCH else 2


@TakesStatements
def check_webgl_limits(shader: Shader) -> None:
    for function in shader.functions:
        _check_tree(function.body, 0)
        if len(function.parameters) > _MOST_PARAMETERS:
            raise beyond_webgl(function.origin, f"a function with over {_MOST_PARAMETERS} parameters")
    if len(shader.functions) > _DEEPEST_CALLS:
        _check_calls(shader)


def _check_tree(block: Block, depth: int) -> None:
    for statement in block:
        if depth > _SURELY_SHALLOW and depth + _height(statement) > _DEEPEST_TREE:
            raise beyond_webgl(statement.origin, "loops, switches and branches that are nested this deeply")
        if isinstance(statement, Construct):
            for inner in statement.blocks:
                _check_tree(inner, depth + levels_of(statement))


def _height(node: Node) -> int:
    own = len(node.args) - 1 if node.op is Op.ACCESS else int(node.op is not Op.LOAD)
    inlined = (each for each in node.args if isinstance(each, Node) and each.inline)
    return own + max(map(_height, inlined), default=0)


def _check_calls(shader: Shader) -> None:
    depths: dict[Function, int] = {}
    for function in shader.functions:  # callees come first
        calls = (each for each in walk_with_expressions(function.body) if isinstance(each, Call))
        depths[function] = 1 + max((depths[each.function] for each in calls), default=0)
        if depths[function] > _DEEPEST_CALLS:
            raise beyond_webgl(function.origin, f"calls that are nested more than {_DEEPEST_CALLS} deep")
