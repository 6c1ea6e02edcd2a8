"""examples/hlsl draws one picture on Vulkan and on WebGPU, from the bytes that its C program writes."""

import subprocess

import pytest

import shadercc
from tests.support.builds.examples import examples_in

np = pytest.importorskip("numpy")
drawing = pytest.importorskip("tests.support.runners.buffer_drawing", exc_type=(ImportError, OSError))

SIZE = 64
# These repeat the values in fill_buffers.c, so that the expected picture does not depend on the header.
STYLE = {"baseline": -0.75, "light": (1.0, 0.9, 0.8), "shades": (0.5, 0.7, 0.9), "haze": 0.1}
BARS = [
    ((1.0, 0.2, 0.1), (-0.875, 0.25, 0.75)),
    ((0.9, 0.8, 0.1), (-0.5, 0.375, 1.5)),
    ((0.1, 0.8, 0.3), (0.0, 0.25, 0.375)),
    ((0.2, 0.4, 1.0), (0.375, 0.5, 1.125)),
]


def expected(bars=BARS, **changes):
    style, picture = STYLE | changes, np.zeros((SIZE, SIZE, 3))
    for row, column in np.ndindex(SIZE, SIZE):
        x, y = (column + 0.5) * 2 / SIZE - 1, 1 - (row + 0.5) * 2 / SIZE
        for color, (left, width, height) in bars:
            level = (y - style["baseline"]) / height
            if left < x < left + width and 0 < level < 1:
                shade = style["shades"][int(level * 3)]
                picture[row, column] = np.multiply(color, style["light"]) * shade + style["haze"]
    return picture.clip(0, 1) * 255


def distance(one, other):
    """Returns the largest difference in any channel of any pixel, in levels out of 255."""
    return abs(one.astype(float) - other).max()


@pytest.fixture(scope="module")
def built(hlsl_front_end, tmp_path_factory):
    project = examples_in(tmp_path_factory.mktemp("hlsl"))
    project.environment = {"SHADERCC_DXC": "nowhere"} if hlsl_front_end == "slang" else {}
    project.scons("build/packs/chart.pack")
    return project


def filled(project):
    """Builds and runs the C program. Returns what it printed, and the buffers by their names in HLSL."""
    project.scons("build/include/chart.h")
    if "Left out examples/hlsl/fill_buffers.c" in project.output:
        pytest.skip("there is no C compiler; tests/run installs one")
    project.scons("build/fill_buffers")
    command = [project.folder / "build/fill_buffers", "style.bin", "bars.bin"]
    done = subprocess.run(command, cwd=project.folder, capture_output=True, text=True, timeout=60, check=True)
    return done.stdout, {
        name: (project.folder / f"{name.lower()}.bin").read_bytes() for name in ("Style", "bars")
    }


def pictures(project, buffers):
    pack = shadercc.Pack(project.folder / "build/packs/chart.pack")
    return [
        draw(
            [pack.find("chart", stage, {}, target) for stage in ("vertex", "fragment")],
            buffers,
            6,
            len(BARS),
            SIZE,
        )
        for target, draw in (("vulkan", drawing.on_vulkan), ("wgsl", drawing.on_webgpu))
    ]


def test_both_apis_draw_what_the_structs_say(built):
    printed, buffers = filled(built)
    assert printed.splitlines() == [
        "style.bin: register b0, Vulkan binding 0, WebGPU binding 0",
        "bars.bin: register t0, Vulkan binding 200, WebGPU binding 200",
    ]
    assert [len(each) for each in buffers.values()] == [64, 24 * len(BARS)]
    vulkan, webgpu = pictures(built, buffers)
    assert distance(vulkan, webgpu) <= 1
    assert distance(vulkan, expected()) < 1
    assert distance(webgpu, expected()) < 1


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("{1.0f, 0.9f, 0.8f}", "{0.5f, 0.9f, 0.8f}", {"light": (0.5, 0.9, 0.8)}),
        (".haze = 0.1f", ".haze = 0.3f", {"haze": 0.3}),
        ("0.5f, 1.125f", "0.5f, 0.75f", {"bars": [*BARS[:3], (BARS[3][0], (0.375, 0.5, 0.75))]}),
    ],
    ids=["a vector after a scalar", "an array's tail", "the last element"],
)
def test_another_value_in_a_struct_changes_the_picture(built, old, new, changes):
    source = built.read("examples/hlsl/fill_buffers.c")
    built.write("examples/hlsl/fill_buffers.c", source.replace(old, new))
    try:
        buffers = filled(built)[1]
    finally:
        built.write("examples/hlsl/fill_buffers.c", source)
    for picture in pictures(built, buffers):
        assert distance(picture, expected(**changes)) < 1
        assert distance(picture, expected()) > 40


def test_the_pack_has_every_target_and_names_what_vulkan_needs(built):
    pack = shadercc.Pack(built.folder / "build/packs/chart.pack")
    assert set(pack.targets) == {"hlsl50", "hlsl60", "msl30", "vulkan", "wgsl"}
    assert "scalarBlockLayout" in pack.find("chart", "vertex", {}, "vulkan").reflection["vulkan_features"]
    for target in ("hlsl50", "hlsl60"):
        code = bytes(pack.find("chart", "vertex", {}, target).code)
        assert b"register(b0" in code and b"register(t0" in code and b"StructuredBuffer<" in code
