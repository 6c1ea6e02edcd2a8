"""HLSL: run through Slang where it can be, and held to FXC's rules as text, since FXC cannot be had here."""

import re

import pytest
from native import assembled, spirv, translated
from shaders import kernel, plain_and_optimised
from test_control_flow import BUFFER, FROM_ASSEMBLY, FROM_GLSL

import shadercc

OUT = "layout(location = 0) out vec4 color;"
WAVES = "".join(
    f"#extension GL_KHR_shader_subgroup_{name} : require\n"
    for name in ("arithmetic", "ballot", "vote", "shuffle", "shuffle_relative", "quad", "clustered")
)


def assert_same(verifier, binary, target="hlsl51"):
    assert str(verifier.verify(shadercc.loads(binary), target)).startswith("same")


@pytest.mark.parametrize("target", ["hlsl50", "hlsl60"])
@pytest.mark.parametrize("name", FROM_GLSL)
def test_control_flow(verifier, name, target):
    source, before, _ = FROM_GLSL[name]
    setup = "".join(f"d[{at}] = {number};" for at, number in enumerate(before))
    assert_same(verifier, spirv(BUFFER + source.replace("void main() {", f"void main() {{ {setup}")), target)


@pytest.mark.parametrize("name", FROM_ASSEMBLY)
def test_phis(verifier, name):
    body, before, _ = FROM_ASSEMBLY[name]
    setup = "".join(f"OpStore %at_{at} %int_{number}\n" for at, number in enumerate(before))
    assert_same(verifier, assembled(kernel(setup + body)))


FUNCTIONS = {
    "inverse": "inverse(m + mat4(9))[1] + inverse(mat3(m) + mat3(9))[2].xyzz"
    " + inverse(mat2(m) + mat2(9))[0].xyxy",
    "products": "(m * v) + (v * m) + outerProduct(v, v.wzy)[1] + transpose(m * m)[3]",
    "hyperbolics": "asinh(v) + acosh(abs(v) + 1) + atanh(v / 5) + mod(v, m[0] + 4.5) + sign(v)",
    "selects": "faceforward(v, m[0], vec4(0)) + mix(v, m[1], lessThan(v, m[2])) + vec4(isnan(v))",
    "packing": "unpackHalf2x16(packHalf2x16(v.xy)), unpackSnorm2x16(packSnorm2x16(v.zw))",
    "bits": "ldexp(v, ivec4(-2, 0, 1, 5)) + findMSB(ivec4(v * 8)) + findLSB(ivec4(v * 8))"
    " - bitCount(ivec4(v))",
}


@plain_and_optimised
@pytest.mark.parametrize("expression", FUNCTIONS.values(), ids=list(FUNCTIONS))
def test_functions(verifier, prepare, expression):
    source = (
        f"layout(binding = 0) buffer B {{ mat4 m; vec4 v, r; }}; void main() {{ r = vec4({expression}); }}"
    )
    assert_same(verifier, prepare(spirv(source)))


def test_waves(verifier):
    source = f"""{WAVES} layout(local_size_x = 8) in; layout(binding = 0) buffer B {{ int x[8];
    uvec4 r[8][4]; }};
    void main() {{
        uint me = gl_SubgroupInvocationID; int v = x[me] - int(me); uvec4 votes = subgroupBallot(v < 0);
        r[me][0] = uvec4(subgroupAdd(v), subgroupInclusiveAdd(v), subgroupExclusiveMul(v), subgroupMin(v));
        x[me] = subgroupClusteredAdd(v, 2) + subgroupInclusiveMax(v) + int(subgroupOr(v > 1));
        r[me][1] = uvec4(subgroupXor(v), subgroupShuffleXor(v, 3), subgroupQuadSwapVertical(v),
        subgroupAllEqual(v));
        r[me][2] = uvec4(subgroupBallotInclusiveBitCount(votes), subgroupBallotFindLSB(votes),
                         subgroupBallotFindMSB(votes), subgroupInverseBallot(votes));
        r[me][3] = uvec4(gl_SubgroupLtMask.x, gl_SubgroupGeMask.x, gl_SubgroupEqMask.x, gl_SubgroupSize);
    }}"""
    assert_same(verifier, spirv(source), "hlsl60")


@pytest.mark.parametrize("target", ["hlsl50", shadercc.Target("hlsl60", flip_y=True)], ids=str)
def test_vertex_inputs_outputs_and_draw_parameters(verifier, target):
    source = """layout(location = 2) in mat2 m; layout(location = 5) in ivec3 ids;
    layout(location = 1) out vec2 a[2]; layout(location = 4, component = 1) flat out int b;
    layout(push_constant) uniform P { float scale; vec2 shift; } p;
    void main() {
        gl_Position = vec4(m * p.shift * p.scale, 0, 1); a = vec2[2](m[1], ids.zy);
        b = gl_VertexIndex * 100 + gl_InstanceIndex;
    }"""
    assert_same(verifier, spirv(source, "vert"), target)


def test_fragment_built_ins_and_a_kill_that_ends_a_loop(verifier):
    source = """layout(location = 2) out vec4 color;
    void check(int i) { if (i > int(gl_FragCoord.x)) discard; }
    void main() {
        for (int i = 0; gl_FragCoord.y < 2.0; i++) check(i);
        color = gl_FragCoord + float(gl_FrontFacing); gl_FragDepth = gl_FragCoord.w / 2;
    }"""
    assert_same(verifier, spirv(source, "frag"), "hlsl50")
    assert re.search(r"check\(i\);\s+if \(killed\) \{\s+return;", translated(source, "hlsl50", "frag").code)


def signature(code, struct):
    return re.findall(r"(\w+) \w+ : (\w+);", code.partition(f"struct {struct} ")[2].partition("};")[0])


def test_signatures_line_up_whatever_the_fragment_shader_uses():
    vertex = """layout(location = 3) in vec3 normal; layout(location = 0) out vec2 a;
    layout(location = 1) out float b;
    layout(location = 2) out vec3 c; void main() { c = normal; gl_Position = vec4(1);
    gl_ClipDistance[4] = 1; }"""
    fragment = f"layout(location = 2) in vec3 c; {OUT} void main() {{ color = vec4(c, gl_FrontFacing); }}"
    result = translated(vertex, "hlsl50", "vert", vertex_semantics={3: "NORMAL0"})
    written, read = (
        signature(result.code, "StageOutput"),
        signature(translated(fragment, "hlsl50", "frag").code, "StageInput"),
    )
    assert (
        written[:4]
        == read[:4]
        == [("float4", "SV_Position"), *(("float4", f"TEXCOORD{n}") for n in range(3))]
    )
    assert written[4:] == [("float4", "SV_ClipDistance0"), ("float", "SV_ClipDistance1")]
    assert signature(result.code, "StageInput") == [("float3", "NORMAL0")]
    assert [each.semantic for each in result.reflection.inputs] == ["NORMAL0"]


def test_dual_source_blending_uses_the_second_target():
    source = f"{OUT} layout(location = 0, index = 1) out vec4 more; void main() {{ color = more = vec4(1); }}"
    assert [name for _, name in signature(translated(source, "hlsl50", "frag").code, "StageOutput")] == [
        "SV_Target0",
        "SV_Target1",
    ]


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("hlsl51", ["u0 0", "t0 1", "s0 1", "t1 1", "t0 2", "s0 2", "b0 0"]),
        ("hlsl50", ["u1 None", "t0 None", "s0 None", "t1 None", "t2 None", "s1 None", "b0 None"]),
    ],
)
def test_registers(target, expected):
    source = f"""layout(set = 0, binding = 0) buffer A {{ float a; }};
    layout(set = 1, binding = 0) uniform sampler2D t;
    layout(set = 1, binding = 1) readonly buffer B {{ float b; }};
    layout(set = 2, binding = 0) uniform sampler2D u;
    layout(push_constant) uniform P {{ float p; }}; {OUT}
    void main() {{ color = texture(t, vec2(a, b)) + texture(u, vec2(p)); }}"""
    slots = [slot for each in translated(source, target, "frag").reflection.resources for slot in each.slots]
    assert [f"{slot.register}{slot.binding} {slot.set}" for slot in slots] == expected


def test_what_fxc_rejects_is_absent_below_shader_model_6():
    source = f"""{BUFFER} struct S {{ int list[4]; }};
    void main() {{
        ivec4 v = ivec4(0); mat2 m = mat2(1); S s;
        for (int i = 0; i < d[0]; i++) {{
            switch (d[i]) {{ case 0: continue; case 1: v[i] = 1; break; default: m[i] = vec2(2);
            s.list[i] = 3; }}
        }}
        d[1] = v.x + int(m[0].x) + s.list[0];
    }}"""

    def forbidden(target):
        code = translated(source, target).code
        switch = re.search(r"^( +)switch .*?^\1\}\n(?!\1(case|default))", code, re.MULTILINE | re.DOTALL)[0]
        return [form for form in ("continue;", "v[i] =", "m[i] =", "s.list[i] =") if form in switch]

    assert (forbidden("hlsl50"), len(forbidden("hlsl60"))) == ([], 4)


def test_vector_logic_needs_neither_hlsl_2018_nor_2021():
    source = (
        "layout(binding = 0) buffer B { vec2 v; }; void main() { v = mix(v, v.yx, lessThan(v, vec2(0))); }"
    )
    code = translated(source, "hlsl60").code
    assert "select(" not in code
    assert re.findall(r"(\.\w+) \?", code) == [".x", ".y"]


@pytest.mark.parametrize(
    ("source", "target", "remedy"),
    [
        (f"{WAVES} {BUFFER} void main() {{ d[0] = subgroupAdd(d[1]); }}", "hlsl51", "hlsl60"),
        (
            f"#extension GL_EXT_shader_explicit_arithmetic_types : require\n{BUFFER}"
            "void main() { d[0] = int(float16_t(d[1])); }",
            "hlsl61",
            "hlsl62",
        ),
        (
            "layout(binding = 0) buffer B { int x; } b[2]; void main() { b[b[0].x].x = 1; }",
            "hlsl50",
            "hlsl51",
        ),
        ("layout(binding = 70) buffer B { int x; }; void main() { x = 1; }", "hlsl50", "hlsl51"),
    ],
    ids=["waves", "halves", "indexing", "registers"],
)
def test_features_are_gated_on_their_shader_model(source, target, remedy):
    with pytest.raises(shadercc.UnsupportedError, match=remedy):
        translated(source, target)
    assert "void main(" in translated(source, remedy).code


def test_forms_that_direct3d_compilers_insist_on():
    source = f"""layout(binding = 0) uniform sampler2D t; layout(location = 0) flat sample in vec2 uv; {OUT}
    void main() {{
        vec4 part; for (int i = 0; i < int(uv.x); i++) part.x = texture(t, uv).x; color = part;
    }}"""
    code = translated(source, "hlsl50", "frag").code
    assert "float4 part = (float4)0;" in code
    assert re.search(r"\[loop\]\s+for", code)
    assert "nointerpolation float4 uv" in code
    assert "SV_SampleIndex" in code
