"""Makes shaders that use many given names in one role, even names that GLSL itself would not take."""

import re
import struct
from typing import NamedTuple

import shadercc
from tests.support.native import spirv

_OP_NAME, _OP_MEMBER_NAME = 5, 6


class Role(NamedTuple):
    """Code that is repeated for each name, in which `@` is the name and `#` its number.

    Every use changes `zq_x`, so that a name that came to mean something else changes the result.
    """

    declaration: str
    use: str
    around: str = "{}"  # the declarations
    most: int = 48  # names in one shader
    stage: str = "comp"


ROLES = {
    "local": Role("", "uint @ = zq_x + #u; @ ^= 5u; zq_x = zq_x * 3u + @;"),
    "global": Role("uint @; void zq_f#(uint zq_a) { @ = zq_a + #u; }", "zq_f#(zq_x); zq_x = zq_x * 3u + @;"),
    "constant": Role("layout(constant_id = #) const uint @ = 9#u;", "zq_x = zq_x * 3u + @;"),
    "parameter": Role("uint zq_f#(uint @) { return @ * 3u + #u; }", "zq_x = zq_f#(zq_x);"),
    "function": Role("uint @(uint zq_a) { return zq_a * 3u + #u; }", "zq_x = @(zq_x);"),
    "function of floats": Role(
        "float @(float zq_a) { return zq_a * 2.0 + #.0; }", "zq_x += uint(@(float(zq_x & 255u)));"
    ),
    "function of nothing": Role("uint @() { return #u + 7u; }", "zq_x = zq_x * 3u + @();"),
    "struct": Role("struct @ { uint zq_m; };", "@ zq_v# = @(zq_x); zq_v#.zq_m += #u; zq_x += zq_v#.zq_m;"),
    "member": Role("struct zq_S# { uint @; };", "zq_S# zq_v#; zq_v#.@ = zq_x + #u; zq_x += zq_v#.@;"),
    "block member": Role("uint @;", "zq_x = zq_x * 3u + @;", "layout(binding = 1) uniform zq_U {{ {} }};"),
    "block": Role("layout(set = 1, binding = #) uniform @ { uint zq_m#; };", "zq_x += zq_m#;", most=12),
    "buffer": Role(
        "layout(set = 1, binding = #) readonly buffer zq_B# { uint zq_m; } @;", "zq_x += @.zq_m;", most=24
    ),
    "global beside an input": Role(
        "uint @; void zq_f#(uint zq_a) { @ = zq_a + zq_in; }",
        "zq_f#(zq_x); zq_x += @;",
        "layout(location = 0) flat in uint zq_in; {}",
        stage="frag",
    ),
    "input": Role("layout(location = #) flat in uint @;", "zq_x = zq_x * 3u + @;", most=30, stage="frag"),
    "output": Role("layout(location = #) flat out uint @;", "@ = zq_x + #u;", most=30, stage="vert"),
}
_ENDS = {
    "comp": ("layout(binding = 0) buffer zq_Data { uint zq_result; };", "zq_result", "zq_result = zq_x;"),
    "frag": ("layout(location = 0) out uint zq_result;", "uint(gl_FragCoord.x)", "zq_result = zq_x;"),
    "vert": ("layout(location = 0) in uint zq_first;", "zq_first", "gl_Position = vec4(zq_x);"),
}


def neutral_names(count):
    return [f"zq_n{at}" for at in range(count)]


def named_shader(role, names):
    def repeated(code):
        pairs = enumerate(neutral_names(len(names)))
        return "\n".join(code.replace("#", str(at)).replace("@", name) for at, name in pairs)

    interface, first, last = _ENDS[role.stage]
    source = f"""{interface} {role.around.format(repeated(role.declaration))}
    void main() {{ uint zq_x = {first}; {repeated(role.use)} {last} }}"""
    return shadercc.loads(_renamed(spirv(source, role.stage), names))


def _renamed(binary, names):
    parts, at = [binary[:20]], 20
    while at < len(binary):
        opcode, count = struct.unpack_from("<HH", binary, at)
        operands, at = binary[at + 4 : at + 4 * count], at + 4 * count
        if opcode in (_OP_NAME, _OP_MEMBER_NAME):
            ids = 4 if opcode == _OP_NAME else 8
            text = re.sub(rb"zq_n(\d+)", lambda found: names[int(found[1])].encode(), operands[ids:])
            text = text.rstrip(b"\0")
            operands = operands[:ids] + text + bytes(4 - len(text) % 4)
        parts += [struct.pack("<HH", opcode, len(operands) // 4 + 1), operands]
    return b"".join(parts)
