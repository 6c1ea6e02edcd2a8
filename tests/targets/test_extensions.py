"""Pointers and extensions: run where Mesa has them, and otherwise compiled and inspected."""

import re
import struct
import subprocess

import pytest

import shadercc
from tests.support.native import assembled, assert_compiles, spirv, tool
from tests.support.shaders import kernel, plain_and_optimised, run_ints

pytest.importorskip("shadercc.verify.runners.opengl", exc_type=ImportError)
pytest.importorskip("shadercc.verify.runners.vulkan", exc_type=(ImportError, OSError))

from tests.support.pipelines import Work
from tests.support.stage_programs import FRAGMENT, NUMBERS, RESULTS, VERTEX, Program, extensions
from tests.support.translated_pipelines import assert_same

pytestmark = pytest.mark.usefixtures("shaderc", "gl")

EVERY_TARGET = ["vkglsl", "glsl450", "essl310", "hlsl60", "msl30", "wgsl"]
COLOR = "layout(location = 0) out vec4 color;"


def compute(enabled, declarations, code, size=1):
    head = f"{extensions(*enabled.split())}{RESULTS}{NUMBERS} layout(local_size_x = {size}) in;"
    return Program({"comp": f"{head} {declarations} void main() {{ {code} }}"})


def addressed(declarations, code, size=1):
    enabled = """EXT_buffer_reference2 EXT_buffer_reference_uvec2 EXT_scalar_block_layout
    EXT_shader_explicit_arithmetic_types EXT_shader_atomic_float EXT_ray_query"""
    common = """layout(binding = 3) uniform Addresses { uint64_t to_results, to_numbers; uvec2 to_scene; };
    layout(buffer_reference, buffer_reference_align = 4) buffer Float { float value; };"""
    return compute(enabled, common + declarations, code, size)


def drawn(enabled, vertex="", fragment="", declarations="", **work):
    """Two triangles that overlap, with more code in either stage."""
    head = extensions(*enabled.split())
    sources = {
        "vert": head + VERTEX.replace("corner(gl_VertexIndex);", f"corner(gl_VertexIndex % 5); {vertex}"),
        "frag": head + declarations + FRAGMENT.removesuffix("}") + fragment + "}",
    }
    return Program(sources, Work(6, **work))


def interlocked(code):
    """The result depends on the order of fragments."""
    declarations = """layout(pixel_interlock_ordered) in;
    layout(binding = 0) coherent buffer Results { float results[]; };
    void step(float by) { int at = int(gl_FragCoord.x) + 32 * int(gl_FragCoord.y);
    results[at] = 3 * results[at] + by; }"""
    return drawn("ARB_fragment_shader_interlock", "", code, declarations)


PROGRAMS = {
    "linked list": addressed(
        """layout(buffer_reference) buffer Node;
        layout(buffer_reference, std430) buffer Node { Node next; float value; Float other; };
        Node at(uint i) { return Node(to_numbers + 32 * i); }""",
        """for (uint i = 0; i < 4; i++) { at(i).next = i == 1 ? Node(to_results) : at((i + 3) % 4); }
        int n = 0;
        for (Node node = at(0); uint64_t(node) != to_results; node = node.next) {
            node.other = Float(to_results) + n++; node.other.value = node.value;
        }
        for (int i = 0; i < 32; i++) at(0).value = numbers[i] = 0;""",
    ),
    "address arithmetic": addressed(
        "struct Pair { Float a[2]; }; Float last(Pair p) { return p.a[1]; }",
        """Float p = Float(to_numbers) + 20; int back = -int(numbers[2]);
        results[0] = p[back].value; p -= 7; results[1] = p.value; results[2] = float(p - Float(to_numbers));
        results[3] = Float(uvec2(p) + uvec2(8, 0)).value;
        results[4] = last(Pair(Float[](p, back < 0 ? p + 1 : p + 2))).value;""",
    ),
    **{
        f"{packing} {order} at an address": addressed(
            f"""struct S {{ vec3 a; mat2x3 m[2]; float16_t h; float f[2]; }};
            layout(buffer_reference, {packing}, {order}) buffer B {{ float x; S s; mat3x2 m; S rest[]; }};""",
            """B from = B(to_numbers), to = B(to_results); int i = int(numbers[0]);
            to.rest[i] = from.s; to.s.m = from.rest[0].m; to.m[i] = from.m[2]; to.m[2][i] = from.s.m[i][0][2];
            to.s.a.zx = from.m * from.rest[i].a; to.x = from.s.f[i];""",
        )
        for packing in ("std140", "std430", "scalar")
        for order in ("row_major", "column_major")
    },
    "atomics at an address": addressed(
        "layout(buffer_reference) coherent buffer Counts { uint u; int i; float f; uint list[]; };",
        """Counts c = Counts(to_results); uint id = gl_LocalInvocationIndex;
        atomicAdd(c.u, id); atomicMin(c.i, 3 - int(id)); atomicAdd(c.f, 0.5 * id);
        atomicCompSwap(c.list[id], id & 1, 9); atomicOr(c.list[8], 1 << id);""",
        size=8,
    ),
    "a scene at an address": addressed(
        "",
        """rayQueryEXT q;
        rayQueryInitializeEXT(q, accelerationStructureEXT(to_scene), 1, 1, vec3(0), 0, vec3(0, 0, 1), 9);
        while (rayQueryProceedEXT(q));
        results[0] = rayQueryGetIntersectionTEXT(q, true);""",
    ),
    "float atomics": compute(
        "EXT_shader_atomic_float EXT_shader_atomic_float2",
        "shared float total;",
        """uint id = gl_LocalInvocationIndex;
        if (id == 0) total = 0;
        barrier();
        atomicAdd(total, numbers[id]); atomicMin(results[0], 2.5 - id); atomicMax(results[1], 0.5 * id);
        results[8 + id] = atomicExchange(numbers[16 + id], -1.5) + atomicAdd(numbers[32 + id], 0.25);
        barrier();
        results[2] = total;""",
        size=8,
    ),
    "bindless": compute(
        "EXT_nonuniform_qualifier",
        """layout(binding = 4) buffer Many { float first; float rest[]; } many[];
        layout(binding = 5) uniform sampler2D textures[];
        float read(sampler2D t) { return textureLod(t, vec2(0), 0).x; }""",
        """uint id = gl_LocalInvocationIndex;
        results[id] = many[nonuniformEXT(id % 4)].rest[1] + read(textures[id / 8 + 1]);
        results[8 + id] = textureLod(textures[nonuniformEXT(3 - id % 4)], vec2(0), 0).x;
        results[16 + id] = many[nonuniformEXT(id / 2)].first;""",
        size=8,
    ),
    "clock": compute(
        "ARB_shader_clock EXT_shader_realtime_clock ARB_gpu_shader_int64",
        "",
        """uint64_t before = clockARB(); uvec2 real = clockRealtime2x32EXT();
        results[0] = clockARB() >= before ? 1 : 2; results[1] = real != uvec2(0) ? 1 : 2;""",
    ),
    "multiview": drawn(
        "EXT_multiview", "gl_Position.x += 0.3 * gl_ViewIndex;", "color.y += gl_ViewIndex;", views=3
    ),
    "interlock": interlocked("beginInvocationInterlockARB(); step(shade.x); endInvocationInterlockARB();"),
    "stencil export": drawn(
        "ARB_shader_stencil_export", "", "gl_FragStencilRefARB = int(gl_FragCoord.x) % 7;", tests_stencil=True
    ),
    "layer and viewport": drawn(
        "ARB_shader_viewport_layer_array",
        "gl_Layer = gl_VertexIndex / 3; gl_ViewportIndex = 1 - gl_VertexIndex / 3;",
        "color.xy += vec2(gl_Layer, gl_ViewportIndex);",
    ),
}


@plain_and_optimised
@pytest.mark.parametrize(
    ("name", "target"),
    [
        *((name, "vkglsl") for name in PROGRAMS),
        ("stencil export", "glsl450"),
        ("layer and viewport", "glsl450"),
    ],
)
def test_the_translation_gives_what_the_original_does(name, target, prepare):
    assert_same(PROGRAMS[name].shaders(prepare), PROGRAMS[name].work, target)


def test_interlock_from_inside_a_function():
    vertex, fragment = PROGRAMS["interlock"].shaders()
    text = tool("spirv-dis", "-", stdin=fragment.code).decode()
    text = re.sub(r"Op(Begin|End)InvocationInterlockEXT", "", text)
    before, last, after = re.split(r"(%step_f1_ = OpFunction.*?)(?=OpReturn\b)", text, flags=re.DOTALL)
    last = re.sub(r"(%\w+ = OpAccessChain)", r"OpBeginInvocationInterlockEXT \1", last, count=1)
    moved = assembled(f"{before}{last}OpEndInvocationInterlockEXT {after}")
    assert_same([vertex, fragment._replace(code=moved)], PROGRAMS["interlock"].work, "vkglsl")


# Variable pointers

VARIABLE = 'OpCapability VariablePointers OpExtension "SPV_KHR_variable_pointers"'
CHOSEN = """%first = OpLoad %int %at_0 %test = OpSLessThan %bool %first %int_2
%p = OpSelect %ptr_buffer %test %at_1 %at_3"""
POINTERS = {
    "select": (f"{CHOSEN} OpStore %at_0 %int_9 OpStore %p %int_10", [9, 10, 3, 4, 5, 6, 7, 8]),
    "step": (
        f"""{CHOSEN} %q = OpPtrAccessChain %ptr_buffer %p %int_4 %back = OpSNegate %int %first
        %r = OpPtrAccessChain %ptr_buffer %q %back OpStore %q %int_0 OpStore %r %int_10""",
        [1, 2, 3, 4, 10, 0, 7, 8],
    ),
    "equality and difference": (
        f"""{CHOSEN} %same = OpPtrEqual %bool %p %at_1 %other = OpPtrNotEqual %bool %p %at_1
        %a = OpSelect %int %same %int_9 %int_0 %b = OpSelect %int %other %int_9 %int_0
        %c = OpPtrDiff %int %p %at_6 OpStore %at_5 %a OpStore %at_6 %b OpStore %at_7 %c""",
        [1, 2, 3, 4, 5, 9, 0, -5],
    ),
    "phis that swap": (
        """OpBranch %head %head = OpLabel
        %p = OpPhi %ptr_buffer %at_0 %entry %q %body %q = OpPhi %ptr_buffer %at_4 %entry %next %body
        %more = OpPtrNotEqual %bool %p %at_2 OpLoopMerge %end %body None OpBranchConditional %more %body %end
        %body = OpLabel %next = OpPtrAccessChain %ptr_buffer %p %int_1 %old = OpLoad %int %p
        %new = OpIMul %int %old %int_10 OpStore %p %new OpBranch %head %end = OpLabel OpStore %q %int_0""",
        [10, 20, 3, 4, 50, 60, 0, 8],
    ),
}


def module(*parts, **named):
    """In SPIR-V 1.4, which compares pointers."""
    return assembled("; Version: 1.4\n" + kernel(*parts, interface="%data", **named))


def assert_verifies(verifier, binary, target):
    verdict = verifier.verify(shadercc.loads(binary), target)
    assert verdict.outcome.name == "SAME", verdict.detail


@pytest.mark.parametrize("target", ["vkglsl", "glsl450", "essl310"])
@pytest.mark.parametrize("name", POINTERS)
def test_variable_pointers(gl, name, target):
    code, expected = POINTERS[name]
    binary = module(code, annotations="OpDecorate %ptr_buffer ArrayStride 4", capabilities=VARIABLE)
    assert run_ints(gl, binary, target, range(1, 9)) == expected


# Lowered in the lift, for every target

EDGES = [0x7F7F7F7F, 0x80808080, 0xFFFFFFFF, 0x01FE7F80]
DOTS = """OpCapability DotProduct OpCapability DotProductInput4x8BitPacked OpCapability DotProductInputAll
OpExtension "SPV_KHR_integer_dot_product\""""


def dot(form, left, right, accumulator):
    def parts(word, is_signed):
        return struct.unpack("4b" if is_signed else "4B", struct.pack("<I", word))

    is_signed = form[0] == "S"
    total = sum(a * b for a, b in zip(parts(left, is_signed), parts(right, form[:2] == "SD"), strict=True))
    if "AccSat" in form:
        start = -(2**31) * is_signed
        total = min(max(total + (accumulator - start) % 2**32 + start, start), start + 2**32 - 1)
    return (total + 2**31) % 2**32 - 2**31


FORMS = [f"{kind}Dot{end}" for kind in ("S", "U", "SU") for end in ("", "AccSat")]


@pytest.mark.parametrize("form", FORMS)
def test_packed_dot_products_at_the_edges(gl, form):
    loads = "".join(f"%i{n} = OpLoad %int %at_{n} %u{n} = OpBitcast %uint %i{n} " for n in range(8))
    products = "".join(
        f"%d{n} = Op{form} %uint %u0 %u1 {f'%u{n}' * ('Sat' in form)} PackedVectorFormat4x8Bit "
        f"%r{n} = OpBitcast %int %d{n} OpStore %at_{n} %r{n} "
        for n in range(2, 8)
    )
    binary, sums = module(loads + products, capabilities=DOTS), [0, 2**31 - 1, 2**31, 2**32 - 1, 2**31 - 9, 5]
    for left, right in zip(EDGES * 2, EDGES + EDGES[1:] + EDGES[:1], strict=True):
        expected = [dot(form, left, right, each) for each in sums]
        assert run_ints(gl, binary, "essl310", [left, right, *sums])[2:] == expected


@pytest.mark.parametrize("target", EVERY_TARGET)
def test_dot_products_on_every_target(verifier, target):
    """The verifier's integers are small, so they are spread over the bytes and towards the limits."""
    lines = []
    for form in FORMS:
        left, right = ("i" if form[0] == "S" else "u"), ("i" if form[:2] == "SD" else "u")
        type, more = "int" if left == "i" else "uint", "AccSat" * ("Sat" in form)
        for limit in ("0x7FFFFFF0u", "0x80000007u", "0xFFFFFFF0u") if more else ("",):
            last = f", {type}({limit} + n)" * bool(more)
            words = f"{type}(a), {'int' if right == 'i' else 'uint'}(b)"
            lines.append(f"out_[{len(lines)}] = uint(dotPacked4x8{more}EXT({words}{last}));")
            vectors = f"{left}vec3(a & 255u, n, 3) {'- 99' * (left == 'i')}, {right}vec3(b >> 24, 7, n)"
            lines.append(f"out_[{len(lines)}] = uint(dot{more}EXT({vectors}{last}));")
    source = f"""{extensions("EXT_integer_dot_product")} layout(binding = 0) buffer B {{ uint n, out_[24]; }};
    void main() {{ uint a = n * 0x7F80C101u, b = n * 0x80FF7F33u; {" ".join(lines)} }}"""
    assert_verifies(verifier, spirv(source), target)


@pytest.mark.parametrize("target", ["vkglsl", "hlsl60", "msl30", "wgsl"])
def test_subgroup_rotation(verifier, target):
    source = f"""{extensions("KHR_shader_subgroup_rotate")} layout(local_size_x = 8) in;
    layout(binding = 0) buffer B {{ uint by; vec4 values[8]; }};
    void main() {{ uint id = gl_LocalInvocationIndex; vec4 v = values[id];
    values[id] = vec4(subgroupRotate(v.xy, by + 6), subgroupClusteredRotate(v.zw, by, 4)); }}"""
    assert_verifies(verifier, spirv(source), target)


# What Mesa lacks

RATES = extensions("EXT_fragment_shading_rate")


def round_trip(binary, stage, **options):
    """The translation's SPIR-V, as text."""
    code = shadercc.translate(shadercc.loads(binary), "vkglsl", **options).code
    return tool("spirv-dis", "-", stdin=spirv(code, stage)).decode()


@pytest.mark.parametrize(
    ("stage", "source", "kept"),
    [
        (
            "frag",
            f"""{extensions("EXT_fragment_shader_barycentric")} {COLOR}
            layout(location = 0) pervertexEXT in vec3 at[];
            layout(location = 1) pervertexEXT in B {{ float f; }} b[];
            void main() {{ color = vec4(at[2] * gl_BaryCoordEXT + gl_BaryCoordNoPerspEXT, b[1].f); }}""",
            ["BuiltIn BaryCoordKHR", "BuiltIn BaryCoordNoPerspKHR", "PerVertexKHR"],
        ),
        (
            "frag",
            f"{RATES} {COLOR} void main() {{ color.x = gl_ShadingRateEXT; }}",
            ["BuiltIn ShadingRateKHR"],
        ),
        (
            "vert",
            f"{RATES} void main() {{ gl_PrimitiveShadingRateEXT = 5; }}",
            ["BuiltIn PrimitiveShadingRateKHR"],
        ),
    ],
    ids=["barycentrics", "shading rate", "primitive shading rate"],
)
def test_decorations_survive(stage, source, kept):
    before, after = (
        tool("spirv-dis", "-", stdin=spirv(source, stage)).decode(),
        round_trip(spirv(source, stage), stage),
    )
    assert [after.count(each) for each in kept] == [before.count(each) for each in kept]


@pytest.mark.parametrize(
    "mode",
    ["DenormPreserve", "DenormFlushToZero", "SignedZeroInfNanPreserve", "RoundingModeRTE", "RoundingModeRTZ"],
)
def test_float_controls_survive(mode):
    control = f"OpExecutionMode %main {mode} 32"
    binary = module("OpStore %at_0 %int_1", annotations=control, capabilities=f"OpCapability {mode}")
    assert {control, f"OpCapability {mode}"} <= {e.strip() for e in round_trip(binary, "comp").split("\n")}


@pytest.mark.parametrize(
    "text", ["%d", 'a "quoted" \\ %d\\', "%d\n\tnext\r", "/* %d */ // ??/", "%d é ☃", "\0017 \x7fa %d"]
)
def test_debug_printf_keeps_its_format(text):
    quoted = re.sub(r'["\\]', r"\\\g<0>", text)
    source = kernel(
        "%n = OpLoad %int %at_0 %said = OpExtInst %void %printf 1 %format %n",
        annotations=f'%format = OpString "{quoted}"',
        capabilities="""OpExtension "SPV_KHR_non_semantic_info"
        %printf = OpExtInstImport "NonSemantic.DebugPrintf" """,
    )
    module = shadercc.loads(source)
    assert text.encode() + b"\0" in spirv(shadercc.translate(module, "vkglsl").code)
    assert shadercc.translate(module, "glsl450").warnings


def with_lines(file, target):
    quoted = re.sub(r'["\\]', r"\\\g<0>", file)
    code = "OpLine %file 41 0 OpStore %at_0 %int_7 OpLine %file 77 0 OpStore %at_1 %int_9"
    source = kernel(code, annotations=f'%file = OpString "{quoted}"')
    return shadercc.translate(shadercc.loads(source), target, line_directives=True)


@pytest.mark.parametrize("target", ["vkglsl", "glsl450", "essl310"])
def test_an_error_in_the_output_names_the_line_of_the_source(target):
    code = with_lines("fx/a.comp", target).code.replace("= 9;", "= missing;")
    command = ["glslang", "--stdin", "-S", "comp", *["-V", "-o", "/dev/null"] * (target == "vkglsl")]
    done = subprocess.run(command, input=code, text=True, capture_output=True, timeout=60)
    log = done.stdout + done.stderr
    assert re.search(r":77: 'missing'", log), log


@pytest.mark.parametrize("target", ["vkglsl", "glsl450", "essl310"])
@pytest.mark.parametrize("file", ['a"b.comp', "a\n#error no\n", "a\r#error no", "C:\\fx\\", "a/*b", "é.comp"])
def test_any_file_name_is_harmless(gl, file, target):
    result = with_lines(file, target)
    assert_compiles(result)
    if target != "vkglsl":
        gl.context.compute_shader(result.code)


def test_valid_modules_that_vendors_allow_are_refused_as_unsupported():
    partitioned = """#extension GL_NV_shader_subgroup_partitioned : require
    layout(binding = 0) buffer B { uvec4 lanes; float x; };
    void main() { x = subgroupPartitionedAddNV(x, lanes); }"""
    trace = """#version 460
    #extension GL_NV_ray_tracing : require
    layout(binding = 0) uniform accelerationStructureNV scene; layout(location = 3) rayPayloadNV float p;
    void main() { traceNV(scene, 0u, 1u, 0u, 0u, 0u, vec3(0), 0.0, vec3(1), 9.0, 3); }"""
    text = tool("spirv-dis", "-", stdin=spirv(trace, "rgen")).decode()
    nowhere = assembled(text.replace("Location 3", "Location 4"))
    for binary, cause in ((spirv(partitioned), "group operation Partitioned"), (nowhere, "OpTraceNV names")):
        with pytest.raises(shadercc.UnsupportedError, match=cause):
            shadercc.translate(shadercc.loads(binary), "vkglsl")
