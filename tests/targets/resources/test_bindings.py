"""The binding models. Each translation is bound by its reflection, and run."""

import json
from dataclasses import astuple
from pathlib import Path

import pytest

import shadercc
from shadercc.cli import main
from tests.support.cases import case
from tests.support.native import spirv, tool, translated

SOURCE = case("targets/bindings/every_kind.comp")
MAP = {"albedo": 0, "Camera": (0, 2), "0.3": (1, 4), "push_constants": (1, 6)}
TARGETS = ["spirv", "vkglsl", "glsl450", "hlsl50", "hlsl51", "hlsl60", "msl30", "wgsl"]
NOT_FOR_SDL3 = ("glsl450", "hlsl50", "wgsl")


def reserved(result):
    """Lists each resource's slots as `name=<register><set>.<binding>`, with `+` before a sampler's."""

    def slot_text(slot):
        return f"{(slot.register or '')[:1]}{'' if slot.set is None else f'{slot.set}.'}{slot.binding}"

    return " ".join(
        f"{each.name}={'+'.join(slot_text(slot) for slot in (each.reserved, each.reserved_sampler) if slot)}"
        for each in result.reflection.resources
    )


@pytest.mark.parametrize("model", ["compact", "sdl3", MAP], ids=["compact", "sdl3", "map"])
@pytest.mark.parametrize("target", TARGETS)
def test_every_model_runs(verifier, target, model):
    if model == "sdl3" and target in NOT_FOR_SDL3:
        with pytest.raises(shadercc.OptionError, match=f"takes no {target}"):
            shadercc.Target(target, bindings=model)
        return
    module = shadercc.loads(spirv(SOURCE))
    chosen = shadercc.Target(target, bindings=model, vulkan_version=1.2)
    assert str(verifier.verify(module, chosen)) == "same"
    result = shadercc.translate(module, chosen)
    for resource in result.reflection.resources:
        first = [(each.set, each.binding) for each in (resource.reserved, resource.reserved_sampler) if each]
        assert [(each.set, each.binding) for each in resource.slots if each.binding is not None] in (
            first,
            [],
        )
    if target == "spirv":
        tool("spirv-val", "--target-env", "vulkan1.2", "-", stdin=result.code)


@pytest.mark.parametrize(
    ("target", "model", "expected"),
    [
        (
            "spirv",
            "compact",
            "results=0.0 weights=0.1 idle=0.2 albedo=0.3 picture=1.0 source=1.1 camera=1.2 p=",
        ),
        ("glsl450", "compact", "results=0 weights=1 idle=0 albedo=1 picture=0 source=1 camera=0 p="),
        (
            "wgsl",
            "compact",
            "results=0.0 weights=0.1 idle=0.2+0.3 albedo=0.4+0.5 picture=1.0 source=1.1 camera=1.2 p=0.900",
        ),
        ("spirv", MAP, "results=1.4 weights=0.5 idle=0.9 albedo=0.0 picture=1.1 source=1.2 camera=0.2 p=1.6"),
        (
            "spirv",
            "sdl3",
            "results=1.1 weights=0.3 idle=0.0 albedo=0.1 picture=1.0 source=0.2 camera=2.0 p=2.1",
        ),
        (
            "hlsl60",
            "sdl3",
            "results=u1.1 weights=t0.3 idle=t0.0+s0.0 albedo=t0.1+s0.1 picture=u1.0 source=t0.2 "
            "camera=b2.0 p=b2.1",
        ),
        # The third uniform buffer has the size of the results.
        (
            "msl30",
            "sdl3",
            "results=b4 weights=b3 idle=t0+s0 albedo=t1+s1 picture=t3 source=t2 camera=b0 p=b1",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and " " not in value else "",
)
def test_numbers(target, model, expected):
    assert reserved(translated(SOURCE, target, bindings=model, vulkan_version=1.2)) == expected


def test_the_rewritten_module_has_the_bindings_in_its_reflection():
    result = translated(SOURCE, "spirv", bindings="sdl3", vulkan_version=1.2)
    again = shadercc.translate(shadercc.loads(result.code), "spirv").reflection
    assert {each.name: (each.set, each.binding) for each in again.resources} == {
        each.name: (each.reserved.set, each.reserved.binding) for each in result.reflection.resources
    }
    assert astuple(result.reflection.sdl3) == (2, 1, 1, 1, 1, 2)
    assert [each.sdl3_slot for each in result.reflection.resources] == [0, 0, 0, 1, 0, 0, 0, 1]


def test_sdl3_gives_a_sampler_its_textures_index():
    source = case("targets/bindings/separate_samplers.frag")
    result = translated(source, "hlsl60", "frag", bindings="sdl3")
    assert reserved(result) == "fetched=t2.2 first=t2.0 second=t2.1 of_second=s2.1 of_first=s2.0"
    assert astuple(result.reflection.sdl3) == (2, 1, 0, 0, 0, 0)


@pytest.mark.usefixtures("shaderc")
@pytest.mark.parametrize(("model", "expected"), [("compact", [0, 1, 3]), ("sdl3", [0, 0, 2])])
def test_slots_are_the_same_in_every_variant_and_under_sdl3_for_each_stage(
    tmp_path, monkeypatch, model, expected
):
    monkeypatch.chdir(tmp_path)
    Path("p.vert").write_text("#version 450\nlayout(binding = 1) uniform sampler2D height; void main() {}")
    Path("p.frag").write_text(
        "#version 450\nlayout(binding = 3) uniform sampler2D a; layout(binding = 9) uniform sampler2D z;\n"
        "#if MORE\nlayout(binding = 5) uniform sampler2D between;\n#endif\nvoid main() {}"
    )
    call = [
        "compile",
        "p.vert",
        "p.frag",
        "--program",
        "p",
        "--variant",
        "MORE=0,1",
        "-t",
        "spirv",
        "-o",
        "out",
    ]
    assert main([*call, "--option", f"bindings={model}"]) == 0
    found = {
        (each["name"], each["reserved"]["binding"])
        for path in Path("out").rglob("*.json")
        for each in json.loads(path.read_text())["resources"]
    }
    assert found == {*zip(("height", "a", "z"), expected, strict=True), ("between", expected[1] + 1)}


@pytest.mark.parametrize(
    ("target", "model", "message"),
    [
        (
            "spirv",
            {"albedo": 1, "weights": 1},
            "puts 'albedo' at set 0, binding 1, where it collides with 'weights'",
        ),
        (
            "hlsl60",
            {"albedo": 1, "weights": 1},
            "puts 'albedo' at space 0, register t 1, where it collides with 'weights'",
        ),
        ("glsl450", {"albedo": 1, "idle": (2, 1)}, "at texture unit 1, where it collides with 'idle'"),
        ("msl30", {"albedo": 16}, "puts 'albedo' at sampler index 16, and the last is 15"),
        ("wgsl", {"camera": (4, 0)}, "puts 'camera' in group 4, and the last is 3"),
        ("hlsl50", {"camera": 14}, "'camera' past register b13"),
        ("spirv", "compat", "did you mean 'compact'"),
        ("spirv", {"albedo": -1}, "must give 'albedo' a binding"),
    ],
)
def test_errors_name_the_resources(target, model, message):
    with pytest.raises(shadercc.ShaderError, match=message):
        translated(SOURCE, target, bindings=model)


def test_a_misspelt_name_gives_a_warning():
    assert (
        "did you mean 'albedo'" in translated(SOURCE, "wgsl", bindings={"albdo": 1, "other": 2}).warnings[0]
    )


def test_resources_that_sdl3_has_no_slot_for_are_refused():
    blocks = "".join(f"layout(binding = {n}) uniform U{n} {{ int x{n}; }};" for n in range(5))
    with pytest.raises(
        shadercc.ShaderError, match="4 uniform buffers in a stage, which leaves no slot for 'U4'"
    ):
        translated(f"{blocks} void main() {{}}", "spirv", "vert", bindings="sdl3")
    with pytest.raises(shadercc.UnsupportedError, match="declare 'B' readonly"):
        translated(
            "layout(binding = 0) buffer B { int x; }; void main() {}", "spirv", "vert", bindings="sdl3"
        )


@pytest.mark.parametrize("target", TARGETS)
def test_reflection_fits_its_schema(target):
    jsonschema = pytest.importorskip("jsonschema")
    schema = json.loads((Path(__file__).parents[3] / "docs/reflection.schema.json").read_text())
    model = "keep" if target in NOT_FOR_SDL3 else "sdl3"
    reflection = json.loads(
        translated(SOURCE, target, bindings=model, vulkan_version=1.2).reflection.to_json()
    )
    jsonschema.validate(reflection, schema)
    del reflection["resources"][0]["block"]["members"][0]["offset"]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(reflection, schema)
