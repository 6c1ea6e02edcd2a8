"""examples/sdl3 computes and draws through SDL what plain Vulkan does with the original shaders."""

import subprocess

import pytest

import shadercc
from tests.support.builds.examples import examples_in
from tests.support.builds.projects import Project
from tests.support.runners.sdl3 import sdl3_prefix

np = pytest.importorskip("numpy")
Image = pytest.importorskip("PIL.Image")
vulkan_scene = pytest.importorskip("tests.support.runners.vulkan_scene", exc_type=(ImportError, OSError))

MAP_SIDE, PICTURE_SIDE = 64, 256
ORIGINALS = """
shaders = [
    *env.ShaderProgram("relief", "shaders/relief.comp"),
    *env.ShaderProgram("tiles", ["shaders/tiles.vert", "shaders/tiles.frag"]),
]
env.ShaderPack("out/original.pack", shaders)
"""


def floats(*rows):
    return np.array(rows, "f4").tobytes()


def heights():
    y, x = np.indices((MAP_SIDE, MAP_SIDE))
    return (x * (MAP_SIDE - x) + 3 * y * (MAP_SIDE - y) // 2 + x * y // 2) / 4096


def frame(ambient=0.8):
    """Repeats the values in tiles.c, by the shaders' names, so that nothing here depends on SDL's slots."""
    relief = {
        "census": bytes(16),
        "relief": {"texture": "relief"},
        "sun": {"direction": (-12, 6), "ambient": ambient},
        "bands": floats((0.1, 0.3, 0.8, 0), (0.9, 0.8, 0.5, 0), (0.2, 0.6, 0.2, 0), (0.9, 0.9, 1, 0)),
        "heights": {"texture": "heights"},
    }
    tiles = {
        "view": {"scale": (0.9, -0.95)},  # y points down on Vulkan, and up on SDL
        "placement": floats((-0.4, 0.4, 0.2, 0.5), (0.55, 0.1, -0.5, 0.3), (0, -0.6, 2, 0.25)),
        "heights": {"texture": "heights"},
        "relief": {"texture": "relief", "sampler": "linear"},
        "ink": {"color": (0.2, 0.1, 0, 0.6)},
        "haze": {"color": (0.6, 0.7, 0.9), "density": 1.2},
    }
    storage = {"size": (MAP_SIDE, MAP_SIDE), "is_storage": True}
    square = {"attributes": {"corner": [(-1, -1), (1, -1), (1, 1), (-1, 1)]}, "indices": [0, 1, 2, 0, 2, 3]}
    assets = {
        "size": (PICTURE_SIDE, PICTURE_SIDE),
        "textures": {
            "heights": {"format": "r32float", "levels": [heights()], **storage},
            "relief": {"format": "rgba8unorm", **storage},
        },
        "samplers": {"linear": {"repeats": True}},
        "meshes": {"square": square},
    }
    computing = {"name": "relief", "stages": ["compute"], "variant": {}}
    drawing = {"name": "tiles", "stages": ["vertex", "fragment"], "variant": {}}
    passes = [
        {"program": computing, "bindings": relief, "invocations": MAP_SIDE, "rows": MAP_SIDE},
        {
            "color": "screen",
            "draws": [{"program": drawing, "bindings": tiles, "mesh": "square", "instances": 3}],
        },
    ]
    return {"assets": assets, "passes": passes}


@pytest.fixture(scope="module")
def example(shaderc, tmp_path_factory):
    project = Project(examples_in(tmp_path_factory.mktemp("sdl3")).folder / "examples/sdl3")
    project.scons(f"SDL3={sdl3_prefix()}")
    assert "warning" not in project.output
    return project


def run(example, *arguments):
    command = [example.folder / "build/tiles", *arguments]
    return subprocess.run(command, cwd=example.folder, capture_output=True, text=True, timeout=60)


def test_it_computes_and_draws_what_vulkan_does(example, tmp_path):
    done = run(example, "build/tiles.pack", "tiles.bmp")
    assert done.returncode == 0, done.stderr
    census = np.bincount(np.minimum(heights() * 4, 3).astype(int).ravel())
    assert done.stdout.splitlines() == ["target: vulkan", "texels in each band: {} {} {} {}".format(*census)]

    original = example.copy(tmp_path / "original")
    original.script(ORIGINALS, targets='["spirv"]')
    original.scons()
    pack = shadercc.Pack(original.folder / "out/original.pack")
    picture = np.array(Image.open(example.folder / "tiles.bmp").convert("RGB"), int)
    assert abs(picture - vulkan_scene.render(pack, "spirv", frame())).max() <= 1
    assert abs(picture - vulkan_scene.render(pack, "spirv", frame(ambient=0.7))).max() > 20


def test_slots_are_the_same_on_every_target(example):
    slots = {}
    for each in shadercc.Pack(example.folder / "build/tiles.pack"):
        own = {(each.name, each.stage, e["name"]): e["sdl3_slot"] for e in each.reflection["resources"]}
        slots.setdefault(each.target, {}).update(own)
    assert len(slots["vulkan"]) == 11 and slots["vulkan"] == slots["metal"] == slots["d3d12"]


def test_a_file_that_is_no_pack_is_reported(example):
    done = run(example, "SConstruct")
    assert (done.returncode, done.stderr) == (1, "cannot use the pack: this is not a shader pack\n")
