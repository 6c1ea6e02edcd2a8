"""The option `line_directives`, which makes a compiler's messages name the lines of the source."""

import re
import subprocess

import pytest

import shadercc
from tests.support.native import assert_compiles
from tests.support.shaders import kernel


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
