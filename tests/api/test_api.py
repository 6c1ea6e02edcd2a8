"""The Python interface: targets, options, refusals, names and reflection."""

import dataclasses
import json
import pickle

import pytest

import shadercc
from shadercc import OptionError, Target, UnsupportedError
from tests.support.native import assembled, assert_compiles, spirv, tool, translated
from tests.support.shaders import kernel, on_compute_targets, run_ints

TWO_ENTRIES = (
    kernel("OpStore %at_0 %int_1").replace(
        "OpExecutionMode",
        'OpEntryPoint Vertex %other "draw" OpEntryPoint Vertex %other "main" OpExecutionMode',
    )
    + "%other = OpFunction %void None %fn %start = OpLabel OpReturn OpFunctionEnd"
)

SPECIALISED = """layout(constant_id = 3) const int COUNT = 2; layout(constant_id = 4) const bool FAST = false;
layout(constant_id = 5) const float SCALE = 1.5; layout(local_size_x_id = 6) in;
layout(binding = 0) buffer Data { int d[8]; };
void main() {
    int a[COUNT * 2];
    for (int i = 0; i < COUNT * 2; i++) a[i] = i;
    d[0] = a[COUNT * 2 - 1]; d[2] = int(SCALE * 2.0); d[3] = int(gl_WorkGroupSize.x);
    if (FAST || COUNT > 5) d[1] = 111; else d[1] = 222;
}"""


def test_a_module_serves_translations_in_any_order():
    module, targets = shadercc.loads(spirv(SPECIALISED)), ["essl310", "vkglsl", "spirv", "glsl450"]
    fresh = [shadercc.translate(shadercc.loads(spirv(SPECIALISED)), each) for each in targets]
    shadercc.translate(module, "glsl450", constants={"COUNT": 9}, strip_names=True)
    assert [shadercc.translate(module, each) for each in reversed(targets)] == fresh[::-1]


def test_spirv_is_returned_as_it_is():
    assert translated(SPECIALISED, "spirv").code == spirv(SPECIALISED)


def test_targets_are_immutable_values():
    target = Target("essl300", name="web", flip_y=True, constants={"A": 1})
    assert target == pickle.loads(pickle.dumps(target)) != Target("essl300", name="web")
    assert len({target, Target("essl300", name="web", constants={"A": 1}, flip_y=True)}) == 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        target.name = "other"


@pytest.mark.parametrize(
    ("language", "options", "message"),
    [
        ("glsl45", {}, "did you mean 'glsl450'"),
        ("glsl450", {"flipy": True}, "did you mean 'flip_y'"),
        ("spirv", {"flip_y": True}, "spirv has no option 'flip_y'"),
        ("glsl450", {"flip_y": "yes"}, "must be true or false"),
        ("glsl450", {"push_constant_binding": True}, "must be a whole number"),
        ("glsl450", {"name": "../up"}, "cannot name a target's folder"),
    ],
)
def test_a_wrong_target_or_option_is_named(language, options, message):
    with pytest.raises(OptionError, match=message):
        Target(language, **options)


def test_entry_points_are_chosen_by_name_or_stage():
    module = shadercc.loads(TWO_ENTRIES)
    assert module.entry_points == ["compute:main", "draw", "vertex:main"]
    with pytest.raises(OptionError, match="choose one of"):
        shadercc.translate(module, "essl300")
    with pytest.raises(OptionError, match="did you mean 'draw'"):
        shadercc.translate(module, "essl300", entry_point="drew")
    drawing = shadercc.translate(module, "essl300", entry_point="draw")  # which has no storage buffers
    assert (drawing.reflection.source_entry_point, drawing.reflection.entry_point) == ("draw", "main")
    assert "void main()" in drawing.code
    assert (
        shadercc.translate(shadercc.loads(TWO_ENTRIES, stage="compute"), "glsl450").reflection.stage
        == "compute"
    )


@on_compute_targets
def test_specialisation_constants_left_open_have_their_defaults(gl, target):
    assert run_ints(gl, spirv(SPECIALISED), target, [])[:4] == [3, 222, 3, 1]


def test_open_constants_are_macros_in_opengl(gl):
    result = translated(SPECIALISED, "essl310")
    macros = {each.id: each.emitted_name for each in result.reflection.constants}
    version, rest = result.code.split("\n", 1)
    data = gl.context.buffer(bytes(32))
    data.bind_to_storage_buffer(0)
    gl.context.compute_shader(f"{version}\n#define {macros[3]} 6\n#define {macros[6]} 2\n{rest}").run()
    assert memoryview(data.read()).cast("i").tolist()[:4] == [11, 111, 3, 2]


@on_compute_targets
def test_fixed_constants_remove_dead_branches(gl, target):
    constants = {"COUNT": 6, "FAST": False, 5: 4, 6: 2}
    result = translated(SPECIALISED, target, constants=constants)
    assert "222" not in result.code
    assert (result.reflection.constants, result.reflection.workgroup_size) == ((), (2, 1, 1))
    assert run_ints(gl, spirv(SPECIALISED), target, [], constants=constants)[:4] == [11, 111, 8, 2]


def test_spirv_can_be_specialised_and_stripped(gl):
    binary = translated(SPECIALISED, "spirv", constants={"COUNT": 6}, strip_names=True).code
    tool("spirv-val", "-", stdin=binary)
    assert b"COUNT" not in binary
    assert run_ints(gl, binary, "glsl450", [])[:2] == [11, 111]


def test_a_constant_of_the_wrong_type_is_an_error_and_a_misspelt_one_a_warning():
    with pytest.raises(OptionError, match="'COUNT' must be a 32-bit signed integer"):
        translated(SPECIALISED, "glsl450", constants={"COUNT": 1.5})
    (warning,) = translated(SPECIALISED, "glsl450", constants={"COUNTS": 1, "OF_ANOTHER_SHADER": 1}).warnings
    assert "did you mean 'COUNT'" in warning


def test_stripping_leaves_no_source_name_in_the_code():
    result = translated(SPECIALISED, "glsl450", strip_names=True)
    assert not any(name in result.code for name in ("COUNT", "FAST", "SCALE", "Data"))
    assert_compiles(result)


@on_compute_targets
def test_any_name_is_safe(gl, target):
    names = [
        "main",
        "float",
        "gl_Position",
        "a__b",
        "x",
        "x",
        "min",
        "1st",
        "*/ #error\n",
        "größe",
        "GL_ES",
        "_",
    ]
    variables = "".join(f"%v{n} = OpVariable %ptr_local Function %int_1\n" for n in range(len(names)))
    sums = "".join(
        f"%l{n} = OpLoad %int %v{n} %s{n + 1} = OpIAdd %int %s{n} %l{n}\n" for n in range(len(names))
    )
    annotations = "".join(f'OpName %v{n} "{name}"\n' for n, name in enumerate(names))
    body = f"{variables} ; code\n%s0 = OpExtInst %int %glsl SMin %int_0 %int_1 {sums}"
    body += f"OpStore %at_0 %s{len(names)}"
    text = kernel(body, annotations=f'{annotations} OpMemberName %Data 0 "length" OpName %Data "buffer"')
    assert run_ints(gl, assembled(text), target, [])[0] == len(names)


@pytest.mark.parametrize(
    ("text", "target", "line", "cause"),
    [
        (
            kernel(""),
            "essl300",
            "%main = OpFunction",
            "compute shaders; use essl310 or later, glsl430 or later, or vkglsl",
        ),
        (
            kernel(
                "%x = OpConvertSToF %double %int_1\n%y = OpConvertFToS %int %x OpStore %at_0 %y",
                "%double = OpTypeFloat 64",
            ),
            "essl320",
            "%x = OpConvertSToF",
            "essl320 cannot express 64-bit floats; use glsl400 or later",
        ),
        (
            kernel("%x = OpSizeOf %int %at_0"),
            "vkglsl",
            "%x = OpSizeOf",
            "OpSizeOf is not translated",
        ),
    ],
    ids=["stage", "type", "instruction"],
)
def test_a_refusal_says_what_where_and_what_would_do(text, target, line, cause):
    with pytest.raises(UnsupportedError, match=cause) as raised:
        shadercc.translate(shadercc.loads(text, file="a.spvasm"), target)
    assert text.splitlines()[raised.value.line - 1].startswith(line)


def test_a_refusal_in_a_binary_names_the_source_line_from_debug_information():
    text = kernel("OpLine %file 12 0 %x = OpSizeOf %int %at_0", annotations='%file = OpString "water.comp"')
    binary = shadercc.translate(shadercc.loads(text), "spirv").code
    with pytest.raises(UnsupportedError, match=r"water\.comp:12: error"):
        shadercc.translate(shadercc.loads(binary), "glsl450")


@pytest.mark.parametrize("target", ["glsl450", "essl310", "vkglsl"])
def test_subgroup_operations_request_their_extensions(target):
    source = """#extension GL_KHR_shader_subgroup_arithmetic : require
    #extension GL_KHR_shader_subgroup_ballot : require
    layout(binding = 0) buffer Data { uint d; };
    void main() { d = subgroupExclusiveMax(d) + subgroupBallotBitCount(subgroupBallot(d > 1u)); }"""
    result = translated(source, target)
    assert result.reflection.extensions == (
        "GL_KHR_shader_subgroup_arithmetic",
        "GL_KHR_shader_subgroup_ballot",
    )
    assert_compiles(result)


def test_small_types_compile_for_vulkan():
    source = """#extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(binding = 0) buffer Data { u8vec4 b; int16_t s; f16vec2 h; };
    void main() { h = h * 0.1hf + float16_t(s); b = unpack8(packFloat2x16(h)) + uint8_t(200); }"""
    assert_compiles(translated(source, "vkglsl"))


def test_reflection():
    source = """struct Light { vec3 at; float range; };
    layout(set = 1, binding = 2) uniform Scene { layout(row_major) mat3x4 view; Light lights[2]; } scene;
    layout(set = 0, binding = 1) uniform texture2DArray albedo;
    layout(set = 0, binding = 2) uniform sampler smooth_;
    layout(set = 0, binding = 3) uniform samplerCube unused;
    layout(location = 3) flat in uvec2 input_; layout(location = 1) out vec4 color;
    void main() { color = texture(sampler2DArray(albedo, smooth_), scene.lights[input_.x].at); }"""
    reflection = json.loads(translated(source, "essl300", "frag").reflection.to_json())
    albedo, sampler, unused, scene = reflection["resources"]
    assert (reflection["version"], reflection["stage"], reflection["entry_point"]) == (1, "fragment", "main")
    assert [(e["name"], e["emitted_name"], e["location"]) for e in reflection["inputs"]] == [
        ("input_", "location_3", 3)
    ]
    assert [(each["kind"], each["used"]) for each in (albedo, sampler, unused)] == [
        ("texture", True),
        ("sampler", True),
        ("combined_texture", False),
    ]
    (slot,) = albedo["slots"]
    assert (slot["name"], slot["binding"], slot["sampler"]) == (
        "albedo_smooth_",
        1,
        {"set": 0, "binding": 2, "register": None},
    )
    view, lights = scene["block"]["members"]
    assert (scene["block"]["size"], scene["slots"][0]["name"], scene["slots"][0]["binding"]) == (
        96,
        "Scene",
        10,
    )
    assert (view["row_major"], view["matrix_stride"], view["type"]["columns"]) == (True, 16, 3)
    assert (lights["offset"], lights["array_strides"], lights["members"][1]["offset"]) == (64, [16], 12)


def test_output_reads_like_source():
    source = """layout(binding = 0) buffer Data { float values[]; };
    float weight(float x) { return x > 0.0 && values[0] > x ? x : 0.0; }
    void main() { float sum = 0.0; for (int i = 1; i < 8; i++) { sum += weight(values[i]) * (sum + 2.0); }
    }"""
    assert translated(source, "glsl450").code.partition("\n\nfloat ")[2] == (
        "weight(float x) {\n"
        "    return x > 0.0 && data_block.values[0] > x ? x : 0.0;\n"
        "}\n\n"
        "void main() {\n"
        "    float sum = 0.0;\n"
        "    for (int i = 1; i < 8; i++) {\n"
        "        sum += weight(data_block.values[i]) * (sum + 2.0);\n"
        "    }\n"
        "}\n"
    )
