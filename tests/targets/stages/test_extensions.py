"""Device addresses and the extensions that Mesa has. Each translation must give what the original does."""

import re

import pytest

from tests.support.native import assembled, tool
from tests.support.shaders import plain_and_optimised

pytest.importorskip("shadercc.verify.runners.opengl", exc_type=ImportError)
pytest.importorskip("shadercc.verify.runners.vulkan", exc_type=(ImportError, OSError))

from tests.support.pipelines.glsl_programs import FRAGMENT, VERTEX, GlslProgram
from tests.support.pipelines.translated import assert_same
from tests.support.pipelines.work import Work
from tests.support.samples.snippets import NUMBERS, RESULTS, extensions

pytestmark = pytest.mark.usefixtures("shaderc", "gl")


def compute(enabled, declarations, code, size=1):
    head = f"{extensions(*enabled.split())}{RESULTS}{NUMBERS} layout(local_size_x = {size}) in;"
    return GlslProgram({"comp": f"{head} {declarations} void main() {{ {code} }}"})


def addressed(declarations, code, size=1):
    enabled = """EXT_buffer_reference2 EXT_buffer_reference_uvec2 EXT_scalar_block_layout
    EXT_shader_explicit_arithmetic_types EXT_shader_atomic_float EXT_ray_query"""
    common = """layout(binding = 3) uniform Addresses { uint64_t to_results, to_numbers; uvec2 to_scene; };
    layout(buffer_reference, buffer_reference_align = 4) buffer Float { float value; };"""
    return compute(enabled, common + declarations, code, size)


def drawn(enabled, vertex="", fragment="", declarations="", **work):
    """Returns a program that draws two overlapping triangles, with more code in either stage."""
    head = extensions(*enabled.split())
    sources = {
        "vert": head + VERTEX.replace("corner(gl_VertexIndex);", f"corner(gl_VertexIndex % 5); {vertex}"),
        "frag": head + declarations + FRAGMENT.removesuffix("}\n") + fragment + "}",
    }
    return GlslProgram(sources, Work(6, **work))


def interlocked(code):
    """Returns a program whose result depends on the order of fragments."""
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
