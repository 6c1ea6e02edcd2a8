"""The runner for WGSL: that it sees what Vulkan sees, and that wrong code and wrong reflection fail."""

from dataclasses import replace

import pytest

import shadercc
from tests.support.native import spirv

COMPUTE = """layout(binding = 0) buffer Out { vec2 first; vec3 moved[2]; } result;
layout(binding = 1) uniform A { mat3 m; } a; layout(binding = 2) uniform B { mat3 m; } b;
void main() { result.moved[1] = a.m * result.moved[0] + b.m[0]; }"""
FRAGMENT = """layout(binding = 0) uniform sampler2D near; layout(binding = 1) uniform sampler2D far;
layout(location = 0) in vec2 uv; layout(location = 2) out vec4 color;
void main() { color = texture(near, uv) + texture(far, uv) * 0.5; gl_FragDepth = fract(uv.x); }"""
VERTEX = """layout(location = 0) in vec3 at; layout(location = 1) in ivec2 ids;
layout(location = 0) out mat2 m;
layout(set = 2, binding = 0) uniform A { mat4 view; } a; layout(push_constant) uniform B { mat4 view; } b;
void main() {
    gl_Position = a.view * vec4(at, 1) + b.view[0]; gl_ClipDistance[0] = at.y;
    m = mat2(ids, gl_VertexIndex, gl_InstanceIndex);
}"""
SOURCES = {"comp": COMPUTE, "frag": FRAGMENT, "vert": VERTEX}
COLOUR = "layout(location = 0) out vec4 color;\n"


@pytest.fixture(scope="module")
def check(verifier):
    """Gives the verdict on a shader's translation, after `edit` has changed it."""

    def check(source, stage, edit=lambda result: result, **options):
        module, target = shadercc.loads(spirv(source, stage)), shadercc.Target("wgsl", **options)
        return str(verifier.verify(module, target, translation=edit(shadercc.translate(module, target))))

    try:
        check(COMPUTE, "comp")
    except OSError as error:
        pytest.skip(str(error))
    return check


def in_code(old, new):
    def edit(result):
        assert old in result.code
        return replace(result, code=result.code.replace(old, new))

    return edit


def in_reflection(field, change):
    def edit(result):
        changed = tuple(change(getattr(result.reflection, field)))
        return replace(result, reflection=replace(result.reflection, **{field: changed}))

    return edit


def in_layouts(member, **fields):
    def slot(each):
        return replace(each, layout=replace(each.layout, **fields)) if each.layout.member == member else each

    return in_reflection(
        "resources",
        lambda resources: (replace(each, slots=tuple(map(slot, each.slots))) for each in resources),
    )


@pytest.mark.parametrize("flip_y", [False, True])
@pytest.mark.parametrize("stage", SOURCES)
def test_a_correct_translation_is_the_same(check, stage, flip_y):
    assert check(SOURCES[stage], stage, flip_y=flip_y) == "same"


@pytest.mark.parametrize(
    ("stage", "old", "new", "found"),
    [
        ("comp", " + b.m", " - b.m", "result.moved[1]["),
        ("comp", "fn main", "fn mane", "the translation does not run"),
        ("frag", "* 0.5", "* 0.501", "color (location 2) at ("),
        ("frag", "fract(in.uv.x)", "fract(in.uv.y)", "depth at ("),
        ("vert", " + b.view", " - b.view", "Position of vertex "),
        ("vert", "in.at.y", "in.at.z", "ClipDistance of vertex "),
        ("vert", "i32(InstanceIndex)", "0", "m (location 1) of vertex 0, component 1"),
        ("vert", "@location(1) m_1", "@location(2) m_1", "the translation does not run"),
        ("vert", "(0) m_0: vec2f,\n    @location(1)", "(1) m_0: vec2f,\n    @location(0)", "m (location 0)"),
    ],
    ids=["buffer", "name", "colour", "depth", "position", "clip", "instance", "moved", "swapped"],
)
def test_a_changed_translation_is_different(check, stage, old, new, found):
    assert check(SOURCES[stage], stage, in_code(old, new)).startswith(f"different: {found}")


@pytest.mark.parametrize("stage", SOURCES)
def test_two_bindings_swapped_in_the_reflection_give_other_values(check, stage):
    def swap(resources):
        *others, first, second = resources
        return *others, replace(first, slots=second.slots), replace(second, slots=first.slots)

    verdict = check(SOURCES[stage], stage, in_reflection("resources", swap))
    assert verdict.startswith("different")
    assert "does not run" not in verdict


IMAGE = """layout(binding = 0, rgba8) uniform writeonly image2D image;
void main() { imageStore(image, ivec2(1, 2), vec4(0.2)); }"""


@pytest.mark.parametrize(
    ("source", "stage", "member", "fields"),
    [
        (COMPUTE, "comp", "buffer", {"min_binding_size": 32}),
        (COMPUTE, "comp", "buffer", {"type": "read-only-storage"}),
        (IMAGE, "comp", "storageTexture", {"format": "rgba16float"}),
        (IMAGE, "comp", "storageTexture", {"access": "read-only"}),
        (VERTEX, "vert", "buffer", {"visibility": "fragment"}),
        (FRAGMENT, "frag", "texture", {"sample_type": "unfilterable-float"}),
        (FRAGMENT, "frag", "texture", {"view_dimension": "2d-array"}),
        (FRAGMENT, "frag", "sampler", {"type": "comparison"}),
    ],
    ids=["size", "type", "format", "access", "visibility", "sample-type", "dimension", "sampler"],
)
def test_a_wrong_layout_is_rejected(check, source, stage, member, fields):
    assert check(source, stage) == "same"
    verdict = check(source, stage, in_layouts(member, **fields))
    assert verdict.startswith("different: the translation does not run")
    assert "crashed" not in verdict


@pytest.mark.parametrize("field", ["inputs", "outputs"])
def test_a_wrong_type_of_attribute_or_varying_is_rejected(check, field):
    def as_unsigned(variables):
        for each in variables:
            yield replace(each, type=replace(each.type, scalar="uint32")) if each.location == 0 else each

    verdict = check(VERTEX, "vert", in_reflection(field, as_unsigned))
    assert verdict.startswith("different: the translation does not run")


def test_every_bit_of_many_varyings_is_recorded(check):
    source = """layout(location = 0) in uvec4 seed; layout(location = 0) flat out uvec4 bits[20];
    void main() { gl_Position = vec4(0); for (uint i = 0; i < 20; i++) bits[i] = seed * 2654435761u + i; }"""
    assert check(source, "vert") == "same"
    verdict = check(source, "vert", in_code("return out", "out.bits_19.w ^= 1u; return out"))
    assert verdict.startswith("different: bits (location 19) of vertex 0, component 3")


@pytest.mark.parametrize("flip_y", [False, True])
def test_a_fragment_shader_sees_the_same_picture_as_on_vulkan(check, flip_y):
    source = f"""{COLOUR} layout(location = 1) out vec4 place; layout(location = 0) in float v;
    void main() {{ place = gl_FragCoord; color = vec4(v, dFdxFine(v), dFdyFine(v), gl_FrontFacing); }}"""
    assert check(source, "frag", flip_y=flip_y) == "same"


@pytest.mark.parametrize("type", ["vec4", "ivec4"])
def test_each_sample_is_drawn_by_itself(check, type):
    source = f"""layout(location = 1) out {type} color; layout(location = 0) sample in vec4 v;
    void main() {{ color = {type}(v * 70000.0) / 64 + gl_SampleID; gl_SampleMask[0] = 13; }}"""
    assert check(source, "frag") == "same"
    assert "with only sample 0 enabled" in check(source, "frag", in_code("70000", "71000"))
    assert "with only sample 1 enabled" in check(source, "frag", in_code("13", "15"))


def test_samples_are_counted(check):
    source = "void main() { gl_SampleMask[0] = gl_FragCoord.x < 3.0 ? 15 : 0; }"
    assert check(source, "frag") == "same"
    verdict = check(source, "frag", in_code("3.0", "4.0"))
    assert verdict.startswith("different: the number of samples drawn")
    assert verdict.endswith("is 32, not 24")


@pytest.mark.parametrize(
    ("type", "read"),
    [
        ("sampler1DArray", "textureLod(t, v.xy, 1.0)"),
        ("usampler3D", "texelFetch(t, ivec3(1, 0, 1), 1)"),
        ("samplerCubeArray", "textureLod(t, v, 1.0)"),
        ("sampler2DArrayShadow", "texture(t, vec4(v.xyz, fract(v.w)))"),
        ("samplerCubeShadow", "texture(t, vec4(v.xyz, fract(v.w)))"),
        ("sampler2DMS", "texelFetch(t, ivec2(gl_FragCoord) / 2, int(gl_FragCoord.x) & 3)"),
        ("samplerBuffer", "texelFetch(t, int(gl_FragCoord.x + gl_FragCoord.y)) + textureSize(t)"),
    ],
)
def test_each_kind_of_texture_holds_what_vulkans_does(check, type, read):
    source = f"""{COLOUR} layout(binding = 0) uniform {type} t; layout(location = 0) in vec4 v;
    void main() {{ color = vec4({read}); }}"""
    assert check(source, "frag", texel_buffer_width=5) == "same"


@pytest.mark.parametrize(
    ("type", "where"), [("imageBuffer", "11"), ("imageCube", "ivec3(1, 2, 4)"), ("image3D", "ivec3(1, 2, 4)")]
)
def test_storage_images_are_read_back(check, type, where):
    source = f"""layout(binding = 0, r32f) uniform {type} t;
    void main() {{ imageStore(t, {where}, imageLoad(t, {where} - 1) + 0.5); }}"""
    assert check(source, "comp", texel_buffer_width=5) == "same"
    assert check(source, "comp", in_code("0.5", "1.5"), texel_buffer_width=5).startswith("different: t at (")


def test_the_shader_applies_the_swizzle_and_not_the_runner(check):
    assert check(FRAGMENT, "frag", swizzle_textures=True) == "same"
    plain = shadercc.translate(shadercc.loads(spirv(FRAGMENT, "frag")), "wgsl")
    assert check(FRAGMENT, "frag", lambda _: plain, swizzle_textures=True).startswith("different: color")


@pytest.mark.parametrize(
    "source",
    [
        f"""layout(binding = 0) uniform U {{ vec4 v; }} u[32];
        void main() {{ gl_Position = {" + ".join(f"u[{at}].v" for at in range(32))}; }}""",
        "layout(location = 30) out float far; void main() { gl_Position = vec4(1); far = 2.0; }",
        "layout(location = 30) in vec4 far; void main() { gl_Position = far; }",
        "layout(binding = 0) uniform U { vec4 v[5000]; }; void main() { gl_Position = v[1]; }",
    ],
    ids=["buffers", "varying", "attribute", "size"],
)
def test_what_exceeds_the_device_is_not_comparable(check, source):
    assert check(source, "vert").startswith("not comparable: the WebGPU device is too small")


def test_a_binding_that_no_device_has_is_rejected(check):
    def move(resources):
        *others, last = resources
        return *others, replace(last, slots=(replace(last.slots[0], binding=1000),))

    def edit(result):
        return in_reflection("resources", move)(in_code("@binding(2)", "@binding(1000)")(result))

    assert check(COMPUTE, "comp", edit).startswith("different: the translation does not run")
