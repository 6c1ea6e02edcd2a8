"""Definitions of the intrinsic functions that both front ends get wrong, in HLSL that both read."""

import re

from shadercc.frontends.hlsl.declarations import PreprocessedHlsl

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


def with_definitions(text: bytes, declared: PreprocessedHlsl) -> bytes:
    """Prepends the definitions that the source calls, for DXC. The source's lines keep their numbers."""
    called = [name for name in DEFINITIONS if declared.calls_intrinsic(name)]
    functions = re.sub(r"\s+", " ", "".join(DEFINITIONS[name] for name in called))
    macros = "".join(f"#define {name}(...) shadercc_{name}(__VA_ARGS__)\n" for name in called)
    return f"{functions}\n{macros}#line 1\n".encode() + text if called else text
