"""Definitions of the intrinsic functions that both front ends get wrong, in HLSL that both read."""

import re

from shadercc.frontends.hlsl.declarations import PreprocessedHlsl
from shadercc.frontends.hlsl.syntax.source import ParsedHlsl

DEFINITIONS = {
    # DXC multiplies by the exponent, and Slang takes the power of a negative number.
    "lit": """
        float4 shadercc_lit(float n_dot_l, float n_dot_h, float exponent) {
            float specular = 0;
            if (n_dot_l >= 0 && n_dot_h >= 0) specular = pow(n_dot_h, exponent);
            return float4(1, max(n_dot_l, 0), specular, 1);
        }""",
    # DXC shifts the source the wrong way.
    "msad4": """
        uint4 shadercc_msad4(uint reference, uint2 source, uint4 sums) {
            uint4 windows = source.x >> uint4(0, 8, 16, 24);
            windows.yzw |= source.y << uint3(24, 16, 8);
            for (uint shift = 0; shift < 32; shift += 8) {
                int wanted = int((reference >> shift) & 255u);
                if (wanted != 0) sums += uint4(abs(int4((windows >> shift) & 255u) - wanted));
            }
            return sums;
        }""",
}


_PARAMETERS = {"lit": ["float"] * 3, "msad4": ["uint", "uint2", "uint4"]}


def _is_replaced(source: ParsedHlsl, name: str) -> bool:
    """Whether the source has a global function with an intrinsic's name and parameters."""
    own = (each for each in source.functions if each.result.name == name and not each.result.scopes)
    return any([parameter.type.name for parameter in each.parameters] == _PARAMETERS[name] for each in own)


def overloads(source: ParsedHlsl) -> str:
    """Returns, for Slang, the intrinsics that the source overloads, under their own names."""
    own = {each.result.name for each in source.functions}
    needed = (name for name in DEFINITIONS if name in own and not _is_replaced(source, name))
    return "".join(DEFINITIONS[name].replace("shadercc_", "") for name in needed)


def with_definitions(text: bytes, declared: PreprocessedHlsl) -> bytes:
    """Prepends the definitions that the source calls, for DXC. The source's lines keep their numbers."""
    called = [name for name in DEFINITIONS if declared.calls(name)]
    needed = (DEFINITIONS[name] for name in called if not _is_replaced(declared.source, name))
    functions = re.sub(r"\s+", " ", "".join(needed))
    # The source's own overloads are renamed too, since DXC would prefer the intrinsic to any of them.
    macros = "".join(f"#define {name}(...) shadercc_{name}(__VA_ARGS__)\n" for name in called)
    return f"{functions}\n{macros}#line 1\n".encode() + text if called else text
