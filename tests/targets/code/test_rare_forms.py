"""Constructs that few shaders have. Each translation is compared with the original."""

import pytest

import shadercc
from tests.support.cases import case
from tests.support.native import assembled, spirv
from tests.support.samples.snippets import ATOMICS
from tests.support.shaders import kernel

EVERY_LANGUAGE = ("glsl450", "hlsl60", "msl30", "wgsl")
BUFFER = "layout(binding = 0) buffer B { ivec4 i; vec4 f; uvec4 u; };"
FROM_GLSL = {
    "floats moved atomically": (
        ("vkglsl", "hlsl66", "msl30", "wgsl"),
        f"""{ATOMICS} {BUFFER} shared float s;
        void main() {{
            atomicStore(s, f.x, gl_ScopeWorkgroup, 0, 0); f.y = atomicExchange(s, f.z); f.w = LOAD(s);
        }}""",
    ),
    "an atomic store to an image": (
        ("glsl450", "hlsl60", "msl31"),
        f"""{ATOMICS} {BUFFER} layout(binding = 1, r32i) uniform iimage2D picture;
        void main() {{ imageAtomicStore(picture, ivec2(1, 2), i.x, gl_ScopeDevice, 0, 0); }}""",
    ),
    "doubles that have no literal": (
        ("glsl450", "vkglsl", "hlsl60"),
        """layout(binding = 0) buffer B { double d[3]; };
        void main() { d[0] = 1.0lf / 0.0lf; d[1] = -1.0lf / 0.0lf; d[2] = -0.0lf; }""",
    ),
    "barriers on every kind of memory": (
        ("glsl450", "essl310", "hlsl60", "msl32", "wgsl"),
        case("targets/rare_forms/barriers.comp"),
    ),
    "a vector that derives from constants": (
        EVERY_LANGUAGE,
        f"""{BUFFER} layout(constant_id = 0) const int N = 3;
        const ivec2 PAIR = ivec2(N, 2) * 3 - 1; const ivec2 SWAPPED = PAIR.yx << 2;
        void main() {{ i.xy = PAIR * i.zw; i.zw = -SWAPPED; u.x = SWAPPED[u.y % 2]; }}""",
    ),
    "constant operands that WGSL would reject": (
        ("wgsl",),
        f"""{BUFFER} void main() {{
            f.x = ldexp(f.x, 20); if (i.x > 1000) f.y = smoothstep(1.0, 1.0, f.y) + ldexp(f.z, 200);
        }}""",
    ),
    "a loop with two steps": (
        EVERY_LANGUAGE,
        f"""{BUFFER} void main() {{
            for (int n = 0; n < 4; n++, u.x += 3) {{ if (n == i.x % 4) continue; i.y += n; }}
        }}""",
    ),
    "a switch with no default": (
        EVERY_LANGUAGE,
        f"""{BUFFER} void main() {{
            for (int n = 0; n < 3; n++) switch (n) {{ case 0: i.x++; break; case 2: i.y--; }}
        }}""",
    ),
    "a gather whose offset changes": (
        ("glsl450", "essl320", "hlsl60", "msl30"),
        f"""{BUFFER} layout(binding = 1) uniform sampler2D t;
        void main() {{ f = textureGatherOffset(t, vec2(0.3, 0.6), i.xy & 1, 2); }}""",
    ),
}


@pytest.mark.parametrize(
    ("name", "target"), [(name, target) for name, (targets, _) in FROM_GLSL.items() for target in targets]
)
def test_from_glsl(verifier, name, target):
    assert str(verifier.verify(shadercc.loads(spirv(FROM_GLSL[name][1])), target)) == "same"


@pytest.mark.parametrize("target", [*EVERY_LANGUAGE, "vkglsl"])
def test_constants_of_either_signedness_share_an_id(verifier, target):
    text = kernel(
        "%sum = OpIAdd %int %signed %unsigned\nOpStore %at_0 %sum",
        declarations="%signed = OpSpecConstant %int -3\n%unsigned = OpSpecConstant %uint 4294967293",
        annotations="OpDecorate %signed SpecId 4\nOpDecorate %unsigned SpecId 4",
    )
    assert str(verifier.verify(shadercc.loads(assembled(text)), target)) == "same"


def test_an_unused_array_keeps_its_place_in_an_argument_buffer(verifier):
    source = """layout(binding = 0) uniform sampler2D unused[3]; layout(binding = 1) uniform sampler2D t;
    layout(binding = 2) buffer B { vec4 f; };
    void main() { f = textureLod(t, vec2(0.3, 0.6), 0); }"""
    target = shadercc.Target("msl30", argument_buffers=True)
    assert str(verifier.verify(shadercc.loads(spirv(source)), target)) == "same"
