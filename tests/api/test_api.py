"""The Python interface: targets, options, refusals, names and reflection."""

import dataclasses
import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import shadercc
from shadercc import OptionError, Target, UnsupportedError
from tests.support.cases import case
from tests.support.native import assert_compiles, spirv, translated
from tests.support.shaders import kernel

SPECIALISED = case("api/constants/specialised.comp")
TWO_ENTRIES = (
    kernel("OpStore %at_0 %int_1").replace(
        "OpExecutionMode",
        'OpEntryPoint Vertex %other "draw" OpEntryPoint Vertex %other "main" OpExecutionMode',
    )
    + "%other = OpFunction %void None %fn %start = OpLabel OpReturn OpFunctionEnd"
)


def test_a_module_can_be_translated_to_targets_in_any_order():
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


def test_stripping_leaves_no_source_name_in_the_code():
    result = translated(SPECIALISED, "glsl450", strip_names=True)
    assert not any(name in result.code for name in ("COUNT", "FAST", "SCALE", "Data"))
    assert_compiles(result)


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
def test_a_refusal_has_its_cause_its_line_and_the_targets_that_work(text, target, line, cause):
    with pytest.raises(UnsupportedError, match=cause) as raised:
        shadercc.translate(shadercc.loads(text, file="a.spvasm"), target)
    assert text.splitlines()[raised.value.line - 1].startswith(line)


def test_a_refusal_in_a_binary_names_the_source_line_from_debug_information():
    text = kernel("OpLine %file 12 0 %x = OpSizeOf %int %at_0", annotations='%file = OpString "water.comp"')
    binary = shadercc.translate(shadercc.loads(text), "spirv").code
    with pytest.raises(UnsupportedError, match=r"water\.comp:12: error"):
        shadercc.translate(shadercc.loads(binary), "glsl450")


def test_reflection():
    source = case("api/reflection/scene.frag")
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


def test_a_call_leaves_the_interpreter_as_it_was():
    script = """import gc, sys, shadercc
from tests.support.shaders import kernel
def state(): return sys.getrecursionlimit(), gc.isenabled(), gc.get_threshold()
before = state()
shadercc.translate(shadercc.loads(kernel("OpStore %at_0 %int_7")), "wgsl")
assert state() == before, (before, state())"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])
