"""Specialisation constants, both left open and fixed with the option `constants`."""

import pytest

from shadercc import OptionError
from tests.support.cases import case
from tests.support.native import spirv, tool, translated
from tests.support.shaders import on_compute_targets, run_ints

SPECIALISED = case("api/constants/specialised.comp")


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
