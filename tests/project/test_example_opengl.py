"""examples/opengl draws OpenGL's picture on every API that runs here, if the host does as the manual says."""

import subprocess

import pytest

import shadercc
from tests.support.builds.examples import examples_in, left_out
from tests.support.builds.projects import ROOT, Project
from tests.support.manual import page, tables

np = pytest.importorskip("numpy")
drawing = pytest.importorskip("tests.support.runners.buffer_drawing", exc_type=(ImportError, OSError))

SIZE, VERTICES, BLADES, ANGLE = 64, 6, 5, 0.3  # the last is in fill_uniforms.c
STAGES = ("vertex", "fragment")
UPRIGHT = """
upright = env.ShaderProgram("upright", ["shaders/pinwheel.vs", "shaders/pinwheel.fs"], defines={"HAZE": 1},
    targets=["wgsl"], options={"flip_y": True})
env.ShaderPack("build/upright.pack", upright)
"""


@pytest.fixture(scope="module")
def built(shaderc, tmp_path_factory):
    project = Project(examples_in(tmp_path_factory.mktemp("opengl")).folder / "examples/opengl")
    project.write("SConstruct", project.read("SConstruct") + UPRIGHT)
    project.scons()
    if left_out(project):
        pytest.skip("there is no C compiler; tests/run installs one")
    assert "warning" not in project.output
    return project


@pytest.fixture(scope="module")
def buffers(built):
    command = [built.folder / "build/fill_uniforms", "uniforms.bin"]
    done = subprocess.run(command, cwd=built.folder, capture_output=True, text=True, timeout=60, check=True)
    assert done.stdout == "5 blades; on Vulkan, set 0 and binding 0\n"
    return {"uniforms": (built.folder / "uniforms.bin").read_bytes()}


def source(name):
    return (ROOT / "examples/opengl/shaders" / name).read_text("utf-8")


def shaders(project, name, target, variant, pack="game"):
    pack = shadercc.Pack(project.folder / f"build/{pack}.pack")
    return [pack.find(name, stage, variant, target) for stage in STAGES]


def linked(gl, shaders):
    return gl.context.program(*(bytes(each.code).decode() for each in shaders))


def on_opengl(gl, program, attributes=(), **draw):
    """Returns rows of RGB bytes in memory order, so the bottom of the picture is first."""
    framebuffer = gl.context.simple_framebuffer((SIZE, SIZE))
    framebuffer.use()
    framebuffer.clear()
    gl.context.enable_only(0)
    gl.context.vertex_array(program, list(attributes)).render(**draw)
    return np.frombuffer(framebuffer.read(), "u1").reshape(SIZE, SIZE, 3)


def pinwheel_on_opengl(gl, program):
    program["angle"] = ANGLE
    return on_opengl(gl, program, vertices=VERTICES, instances=BLADES)


def original(gl, haze):
    fragment = source("pinwheel.fs").replace("\n", f"\n#define HAZE {haze}\n", 1)
    picture = pinwheel_on_opengl(gl, gl.context.program(source("pinwheel.vs"), fragment))
    assert picture.any(axis=2).mean() > 0.15
    return picture


def distance(one, other):
    return abs(one.astype(int) - other).max()


def is_clockwise_in_manual(api):
    text = page("opengl-sources.md")
    heading = next(line for line in text.splitlines() if line.startswith("| | OpenGL |"))
    (rows,) = tables(text, "", "OpenGL")
    (row,) = (each for each in rows if each[0].startswith("Front face"))
    cell = row[[each.strip() for each in heading.split("|")[1:]].index(api)]
    return cell in ("`VK_FRONT_FACE_CLOCKWISE`", '`frontFace: "cw"`')


@pytest.mark.parametrize("haze", [0, 1])
def test_vulkan_and_webgpu_draw_the_originals_rows(gl, built, buffers, haze):
    expected = original(gl, haze)
    for api, target, draw, more in (
        ("Vulkan", "vulkan", drawing.on_vulkan, {"is_upward": False}),
        ("WebGPU", "wgsl", drawing.on_webgpu, {}),
    ):
        call = shaders(built, "pinwheel", target, {"HAZE": haze}), buffers, VERTICES, BLADES, SIZE
        assert distance(draw(*call, is_clockwise_in_manual(api), **more), expected) <= 1
        assert distance(draw(*call, not is_clockwise_in_manual(api), **more), expected) > 40


def test_flip_y_gives_an_upright_picture_and_keeps_the_winding(gl, built, buffers):
    stages = shaders(built, "upright", "wgsl", {}, pack="upright")
    assert distance(drawing.on_webgpu(stages, buffers, VERTICES, BLADES, SIZE), original(gl, 1)[::-1]) <= 1


def test_an_opengl_host_needs_no_change(gl, built):
    program = linked(gl, shaders(built, "pinwheel", "glsl330", {"HAZE": 1}))
    assert distance(pinwheel_on_opengl(gl, program), original(gl, 1)) <= 1


def test_an_es_host_sets_the_initial_values_from_the_reflection(gl, built, buffers):
    stages = shaders(built, "pinwheel", "essl300", {"HAZE": 1})
    program = linked(gl, stages)
    assert distance(pinwheel_on_opengl(gl, program), original(gl, 1)) > 40
    slots = (slot for stage in stages for each in stage.reflection["resources"] for slot in each["slots"])
    for uniform in (each for slot in slots for each in slot["uniforms"] if "initial_value" in each):
        values = np.array(uniform["initial_value"], "f4" if uniform["type"]["scalar"] == "float32" else "i4")
        program[uniform["name"]].write(values.tobytes())
    assert distance(pinwheel_on_opengl(gl, program), original(gl, 1)) <= 1


def test_the_legacy_program_darkens_every_other_row(gl, built):
    program = linked(gl, shaders(built, "scanlines", "glsl330", {}))
    gl.texture([[[1, 0.5, 0, 1]], [[0, 0.5, 1, 1]]]).use(0)
    corners = gl.context.buffer(np.array([-1, -1, 3, -1, -1, 3], "f4").tobytes())
    column = on_opengl(gl, program, [(corners, "2f", "position")])[:, 0]
    assert distance(column[[0, 1, -2, -1]], [[255, 128, 0], [191, 96, 0], [0, 128, 255], [0, 96, 191]]) <= 1
