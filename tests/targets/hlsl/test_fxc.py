"""Valid shaders that FXC rejects or miscompiles as they stand. Each runs as its bytecode on Direct3D 11."""

import re

import pytest

import shadercc
from tests.support.native import spirv, translated
from tests.support.shaders import plain_and_optimised

PRELUDE = """layout(local_size_x = 8) in; layout(binding = 0) buffer Data { int n; int d[63]; };
layout(binding = 1) uniform Constants { int u; ivec4 list[3]; };
#define ID int(gl_LocalInvocationIndex)
"""
TILE = """shared int tile[8];
int swap(int x) { tile[ID] = x; barrier(); x = tile[ID ^ 3]; barrier(); return x; }"""
SHADERS = {
    "negative labels": """
        int weight(int side) { switch (side) { case -1: return 10; case 0: return 20; default: return 30; } }
        void main() { d[ID] = weight(-1) + 100 * weight(ID - 2); }""",
    "labels of the whole range": """
        int weight(uint x) { switch (x) { case 0x80000000u: return 1; case 0x7FFFFFFFu: return 2; }
        return 3; }
        void main() { d[ID] = weight(0x80000000u) + 10 * weight(0x7FFFFFFDu + uint(ID)); }""",
    "a store before the first of two breaks": """
        void main() { int i = 0; for (;;) { if (ID > i + u) { d[ID] = 9; break; } if (++i > u) break; } }""",
    "stores before two breaks": """
        void main() {
            for (int i = 0; i < u + 4; i++) {
                if (ID == i) { d[ID] = 8; break; } if (ID == i + 1) { d[ID] = 9; break; }
                if (i == u + 3) break;
            }
        }""",
    "stores before two continues": """
        void main() {
            int i = 0;
            while (i++ < u + 2) {
                if (ID == i) { d[ID] += 8; continue; } if (ID > i) { d[ID + 8] += i; continue; }
            }
        }""",
    "a store before a return from a loop whose test folds": """
        void main() { for (uint i = 3u; i >= 0u; i--) { if (ID == i) { d[ID] = 9; return; }
        if (i == 0u) break; } }""",
    "a return from a switch in a loop": """
        void main() {
            for (int i = 0; i < u + 2; i++) {
                switch (d[ID + 8]++ % 3) { default: if (ID > i) { d[ID] = 9; return; } case 0: break; }
            }
        }""",
    "a continue in a switch, and indexed stores": """
        struct S { int list[4]; };
        void main() {
            ivec4 v = ivec4(0); mat2 m = mat2(1); S s = S(int[](1, 2, 3, 4));
            for (int i = 0; i < min(u, 2); i++) {
                switch ((ID + i) % 3) { case 0: continue; case 1: v[i] = 1; break;
                default: m[i] = vec2(2); s.list[i] = 7; }
            }
            d[ID] = v.x + 10 * int(m[0].x) + 100 * s.list[0];
        }""",
    "functions of scalars": """
        void main() { float x = ID - 3.5;
        d[ID] = floatBitsToInt(normalize(x) + length(x) + distance(x, 1.0)); }""",
    "shared memory that only atomics touch": """
        shared int sum; shared int bins[2];
        void main() {
            if (ID == 0) { atomicExchange(sum, 0); atomicExchange(bins[0], 0); atomicExchange(bins[1], 0); }
            barrier(); atomicAdd(sum, ID); atomicAdd(bins[ID & 1], ID); barrier();
            d[ID] = sum + 100 * bins[1];
        }""",
    "stores that every thread makes": """
        shared int count; void main() { count = n; d[ID] = count; barrier(); d[8] = count + d[3]; }""",
    "a barrier after an early return": """
        shared int bodies[8];
        void main() {
            if (ID >= 4 + u) return;
            int sum = 0;
            for (int first = 0; first < 8 * u; first += 8) {
                bodies[ID] = d[8 + first + ID] + ID; barrier();
                for (int i = 0; i < 4; i++) sum = 3 * sum + bodies[i];
                barrier();
            }
            d[ID] = sum;
        }""",
    "barriers under what a writable buffer holds": TILE + """
        void main() {
            int x = ID;
            for (int i = 0; i < n + 2; i++) {
                if (i == n) continue;
                switch (n + i) { case 2: x = swap(x + 1); case 3: x *= 2; break; default: x += swap(x); }
                if (d[9] > 1) x = swap(x * ID); else x -= swap(x);
            }
            d[16 + ID] = x;
        }""",
    "a barrier in a call in a loop with atomics": TILE + """
        void main() { int x = ID; for (int i = 0; i < 4; i++) { atomicAdd(n, 1); x = swap(x + i); }
        d[ID] = x; }""",
    "an index and a divisor that a branch keeps from being bad": """
        void main() { for (int i = 0; i < 3; i++) { if (i + 1 < u) d[ID] += list[i + 1].x;
        if (i > u - 1) d[ID] += 70 / i; } }""",
    "neighbouring words that are written twice": """
        void main() {
            int v = n; if (ID > 0) return;
            d[11] = v; d[12] = v; d[13] = 7; d[14] = v;
            if (v != u + 99) { d[11] = u + 50; d[12] = v; d[13] = v; d[14] = v; }
        }""",
    "a store in the step of a loop with two continues": """
        void main() {
            if (ID > 0) return;
            for (int i = 0; i < u + 4; n += 3, i++) {
                n += 3; if (i == u) continue;
                if ((d[8]++ & 1) == 0) { d[i & 7] = i; continue; }
            }
        }""",
    "a load that only a branch after a store uses": """
        void main() { int old = d[ID]; d[ID] = 5; if (ID != 3) d[ID + 8] = old; }""",
    "a load that only a branch after an atomic uses": """
        void main() { int old = d[ID]; atomicAdd(d[ID], 5); if (ID != 3) d[ID + 8] = old; }""",
    "a load of workgroup memory that only a branch after a store uses": """
        shared int tile[8];
        void main() {
            tile[ID] = ID + u; barrier();
            int old = tile[ID ^ 1]; barrier(); tile[ID] = 5; if (ID != 3) d[ID] = old;
            barrier(); int mine = tile[(ID + u) & 7]; barrier(); tile[ID] = ID; barrier();
            int own = tile[ID ^ 2]; tile[ID ^ 2] = 77; if (ID != 4) d[ID + 8] = own + mine;
            barrier(); d[ID + 16] = tile[ID];
        }""",
    "a tall matrix that is indexed at run time": """
        layout(binding = 2, row_major) uniform Tall { mat3x2 tall; };
        void main() { d[ID] = floatBitsToInt(tall[ID % 3].y); }""",
    "a loop that would never end": """
        void main() { d[ID] = 5; if (u > 9) for (;;) d[ID]++; int far = n; while (far > 9) d[ID] = 0; }""",
    "a long array that is written in part": """
        void main() { int wide[100]; wide[1] = ID; d[ID] = u > 9 ? wide[2] : wide[1]; }""",
}  # fmt: skip


@plain_and_optimised
@pytest.mark.parametrize("target", ["hlsl50", "hlsl60"])
@pytest.mark.parametrize("source", SHADERS.values(), ids=list(SHADERS))
def test_the_original_values(on_direct3d_11, source, target, prepare):
    module = shadercc.loads(prepare(spirv(PRELUDE + source)))
    assert str(on_direct3d_11.verify(module, target)) == "same"


def test_barriers_that_fxc_can_follow_stay_as_they_are():
    source = f"""{PRELUDE}{TILE} int rounds;
    void main() {{ rounds = u; for (int i = 0; i < rounds; i++) d[ID] = swap(i); }}"""
    assert "next_section" not in translated(source, "hlsl50").code


FRAGMENT = """#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) uniform sampler2D t; layout(binding = 1) uniform U { int n; };
layout(binding = 2) buffer B { float written; }; layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 s;
vec4 tap(float at) { return texture(t, uv + at); }
"""
# The code, its attributes for FXC, and those for DXC.
HINTS = [
    ("for (int i = 0; i < 3; i++) s += tap(i);", "", ""),
    ("for (int i = 0; i < n; i++) s += tap(i);", "", ""),
    ("for (int i = 0; i < uv.x; i++) s += textureLod(t, s.xy, 0);", "", ""),
    ("for (int i = 0; i < uv.x; i++) s += tap(i);", "loop", ""),
    ("if (uv.x > 0) for (int i = 0; i < n; i++) s += tap(s.x);", "loop", ""),
    ("for (int i = 0; i < 4; i++) { s += tap(i); if (s.a > 1) break; }", "", ""),
    ("[[unroll]] for (int i = 0; i < 4; i++) { s += tap(i); if (s.a > 1) break; }", "unroll", "unroll"),
    ("[[unroll]] for (float x = -1; x <= 1; x += 0.5) s += tap(x);", "unroll", "unroll"),
    ("[[unroll]] for (int i = 4; i > 0; i >>= 1) [[unroll]] for (int j = i; j < 5; j++) s += tap(j);",
     "unroll unroll", "unroll unroll"),
    ("[[unroll]] for (int i = 0; i < n; i++) s += tap(i);", "", ""),
    ("[[unroll]] for (int i = 0; i < 4; i++) { if (s.x > 0) i--; s += tap(i); }", "loop", ""),
    ("[[dont_unroll]] for (int i = 0; i < 3; i++) s += tap(i);", "loop", "loop"),
    ("[[flatten]] if (uv.x > 0) s = tap(1); else [[dont_flatten]] if (uv.y > 0) s *= 3;",
     "flatten branch", "flatten branch"),
    ("[[flatten]] if (uv.x > 0) written = 1;", "", "flatten"),
    ("[[dont_flatten]] switch (n) { case 1: s = tap(1); break; }", "branch", "branch"),
]  # fmt: skip


@pytest.mark.parametrize(("code", "for_fxc", "for_dxc"), HINTS)
def test_hints_are_kept_where_they_can_be_met_and_added_only_where_needed(code, for_fxc, for_dxc):
    for target, expected in (("hlsl50", for_fxc), ("hlsl60", for_dxc)):
        text = translated(f"{FRAGMENT} void main() {{ s = vec4(0); {code} }}", target, "frag").code
        assert re.findall(r"\[(\w+)\] (?:for|while|do|if|switch)", text) == expected.split()


@pytest.mark.parametrize("code", ["s = tap(written);", "if (written > 0) s = dFdx(uv).xyxy;"])
def test_derivatives_cannot_depend_on_writable_memory(code):
    source = f"{FRAGMENT} void main() {{ {code} }}"
    with pytest.raises(shadercc.UnsupportedError, match="a read of 'B', which is writable; use a readonly"):
        translated(source, "hlsl50", "frag")
    translated(source.replace("buffer B", "readonly buffer B"), "hlsl50", "frag")


INDEXED_INPUTS = {
    "vert": """layout(location = 0) in mat4 m;
        void main() { gl_Position = m * vec4(1); mat4 c = m; gl_Position += c[gl_VertexIndex]; }""",
    "frag": """layout(location = 0) in vec4 a; layout(location = 1) in vec4 b;
    layout(location = 0) out vec4 color;
        vec4 pick(vec4 list[2]) { return list[int(gl_FragCoord.x) & 1]; }
        void main() { color = pick(vec4[](a, b)); }""",
    "tese": """layout(quads) in; layout(location = 0) in mat2 m[];
        void main() { mat2 c = m[1];
        gl_Position = c[gl_PrimitiveID].xyxy * gl_TessLevelOuter[gl_PrimitiveID & 3]; }""",
}  # fmt: skip


@pytest.mark.parametrize("stage", INDEXED_INPUTS)
def test_copies_of_inputs_may_be_indexed(stage):
    assert "own_copy" in translated(INDEXED_INPUTS[stage], "hlsl50", stage).code
