"""Any of GLSL's own words works as a name in any role, on glslang, Mesa and Chromium.

A shader has many names, and is split only if it fails. Every extension that shadercc may request is on.
"""

import os
import re
import subprocess
from contextlib import suppress
from functools import cache
from unittest import mock

import pytest

import shadercc
from shadercc.targets.glsl import dialect
from shadercc.targets.glsl.reserved import RESERVED
from shadercc.targets.namer import Namer, Reserved
from tests.support.cases import case
from tests.support.generators.named_shaders import ROLES, named_shader
from tests.support.native import translated
from tests.support.runners.opengl import COVER
from tests.support.samples.features import ROWS, source_of

pytestmark = pytest.mark.not_for_webgl("each shader is linked here, and some are meant to fail")

WORDS = list(dict.fromkeys(re.sub(r"#.*", "", case("names/glsl.txt")).split()))
# The oldest and newest of each kind. A version only ever adds words.
TARGETS = ("glsl330", "glsl450", "essl300", "essl320", "vkglsl")
_TRIED = ("global", "parameter", "function", "struct", "member", "block member", "block", "input", "output")
_SUFFIXES = {"vertex": "vert", "fragment": "frag"}


@pytest.fixture(autouse=True)
def _without_ir_checks(monkeypatch):
    """The checker would take most of the time, and names are nothing to it."""
    monkeypatch.delenv("SHADERCC_CHECK_IR")


@pytest.fixture
def judges(gl, webgl, tmp_path):
    """Functions that take a target and pairs of code and stage, and tell which ones they accept."""
    os.environ.setdefault("PYOPENGL_PLATFORM", "egl")
    from OpenGL import GL

    def glslang(target, shaders):
        files = [tmp_path / f"{at}.{_SUFFIXES[stage]}" for at, (_, stage) in enumerate(shaders)]
        for file, (code, _) in zip(files, shaders, strict=True):
            file.write_text(code)
        command = ["glslc", "--target-env=vulkan1.3", "-c"] if target == "vkglsl" else ["glslang"]

        def accepts(files):
            return not subprocess.run([*command, *files], cwd=tmp_path, capture_output=True).returncode

        return [True] * len(files) if accepts(files) else [accepts([each]) for each in files]

    def on_mesa(code, stage):
        shader = GL.glCreateShader(GL.GL_VERTEX_SHADER if stage == "vertex" else GL.GL_FRAGMENT_SHADER)
        GL.glShaderSource(shader, code)
        GL.glCompileShader(shader)
        is_compiled = GL.glGetShaderiv(shader, GL.GL_COMPILE_STATUS)
        GL.glDeleteShader(shader)
        return bool(is_compiled)

    def mesa(target, shaders):
        return [target == "vkglsl" or on_mesa(*each) for each in shaders]

    def chromium(target, shaders):
        return [not each for each in webgl.errors(shaders)] if target == "essl300" else [True] * len(shaders)

    return {"glslang": glslang, "Mesa": mesa, "Chromium": chromium}


@cache
def _extension_lines(target):
    language = dialect.Dialect(target, for_webgl=True)
    for each in vars(dialect).values():
        if isinstance(each, dialect.Requirement) and each is not dialect.MULTIVIEW:
            with suppress(shadercc.UnsupportedError):
                language.require(each, None)
    names = sorted(language.extensions - {"GL_EXT_mesh_shader"})  # which only its own stages may enable
    return "".join(f"\n#ifdef {name}\n#extension {name} : enable\n#endif" for name in names)


@cache
def _module(role, names):
    role = ROLES[role]
    return named_shader(role._replace(stage=role.stage.replace("comp", "frag")), names)


@cache
def _shader(target, role, names):
    result = shadercc.translate(_module(role, names), target, bindings="compact")
    return result.code.replace("\n", f"{_extension_lines(target)}\n", 1), result.reflection.stage


def rejected(judge, target, batches):
    """Takes pairs of a role and names. Returns each such pair that cannot be split and still be rejected."""
    accepted = judge(target, [_shader(target, role, tuple(names)) for role, names in batches])
    found = []
    for (role, names), is_accepted in zip(batches, accepted, strict=True):
        if not is_accepted:
            halves = [(role, names[: len(names) // 2]), (role, names[len(names) // 2 :])]
            found += (len(names) > 1 and rejected(judge, target, halves)) or [(role, names)]
    return found


def _batches():
    """A word that is renamed is the same in every role, so one role tries those."""
    for role in _TRIED:
        is_member = role == "member"
        names = [each for each in WORDS if role == "parameter" or not RESERVED.is_reserved(each, is_member)]
        size = {"block": 12, "input": 15, "output": 15}.get(role, 200)
        yield from ((role, names[at : at + size]) for at in range(0, len(names), size))


@pytest.mark.parametrize("target", TARGETS)
def test_every_word_in_every_role(target, judges):
    found = {name: rejected(judge, target, list(_batches())) for name, judge in judges.items()}
    assert not any(found.values()), found


@pytest.mark.parametrize(
    ("judge", "target", "role", "name"),
    [
        ("glslang", "essl320", "function", "average"),
        ("glslang", "vkglsl", "member", "VULKAN"),
        ("Mesa", "glsl330", "member", "packed"),
        ("Chromium", "essl300", "global", "_webgl_x"),
    ],
)
def test_a_name_that_is_not_avoided_is_found(judges, judge, target, role, name):
    nothing, init = Reserved("zq_none", "zq_no.e", "zq_no.e", prefixes="zq_none"), Namer.__init__
    with mock.patch.object(Namer, "__init__", lambda self, _, **rest: init(self, nothing, **rest)):
        assert rejected(judges[judge], target, [(role, ["first", name, "last"])]) == [(role, [name])]


def test_no_struct_takes_the_name_of_a_layout_qualifier_that_is_printed(shaderc):
    printed = set()
    for title, (stage, *_) in ROWS.items():
        module = shadercc.loads(source_of(title), stage=stage, language="glsl")
        code = shadercc.translate(module, "vkglsl", vulkan_version=1.2).code
        printed |= {
            word for each in re.findall(r"layout\((.*?)\)", code) for word in re.findall(r"[a-z]\w*", each)
        }
    assert {"location", "points", "local_size_x"} <= printed
    assert not [
        each for each in printed if not (RESERVED.is_no_type(each) or RESERVED.is_reserved(each, False))
    ]


@pytest.mark.parametrize("name", ["gl", "GL", "webgl", "_webgl"])
def test_a_number_does_not_make_a_reserved_prefix(judges, name):
    for judge in judges.values():
        assert not rejected(judge, "essl300", [("global", [name] * 3)])


def test_a_long_name_is_cut(judges):
    assert not rejected(
        judges["Chromium"], "essl300", [("member", ["a" * 2000]), ("global", ["b" * 2000] * 2)]
    )


def test_an_opengl_source_keeps_a_uniform_that_only_glslang_objects_to(webgl):
    source = "#version 330\nuniform float average; out vec4 o; void main() { o = vec4(average); }"
    code = shadercc.translate(shadercc.loads(source, file="a.frag", language="opengl"), "essl300").code
    assert webgl.draw(translated(COVER, "essl300", "vert").code, code, (1, 1), {"average": [3]}) == [3] * 4
