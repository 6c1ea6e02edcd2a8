"""Builds many variants of one program with SCons."""

import shutil
from pathlib import Path

from benchmarks.measure import BenchmarkError, Cost, measure, median_cost
from benchmarks.pipelines import OUT, write_sconstruct
from benchmarks.report import print_table
from benchmarks.tools import SCONS, TARGETS

_VERTEX = """#version 450
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) out vec3 out_normal;
layout(location = 1) out vec2 uv;
layout(binding = 0) uniform Draw { mat4 transform; vec4 morphs[10]; };

void main() {
    vec3 morphed = position;
    for (int i = 0; i < MORPHS; ++i) morphed += morphs[i].xyz * morphs[i].w;
    out_normal = normal;
    uv = position.xz * float(TILING + 1);
    gl_Position = transform * vec4(morphed, 1.0);
}
"""
_FRAGMENT = """#version 450
layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 uv;
layout(location = 0) out vec4 color;
layout(binding = 1) uniform Lights { vec4 lights[10]; };
layout(binding = 2) uniform sampler2D albedo;

void main() {
    float light = 0.1 * float(MORPHS + 1);
    for (int i = 0; i < LIGHTS; ++i) light += max(dot(normal, lights[i].xyz), 0.0);
    color = texture(albedo, uv, float(TILING));
    for (int i = 0; i < TAPS; ++i) color += texture(albedo, uv + 0.01 * float(i));
    color.rgb *= light;
}
"""
_FILES_OF_A_VARIANT = 2 * 2 * len(TARGETS)  # two stages, code and reflection


def build_variants(work: Path, count: int, repeats: int) -> None:
    cold, idle = zip(*(_build(work / "variants", count) for _ in range(repeats)), strict=True)
    costs = {"Cold": median_cost(cold), "Nothing to do": median_cost(idle)}
    print_table(
        f"{count:,} variants",
        f"One program through SCons, to four targets: {count * _FILES_OF_A_VARIANT:,} files. "
        "Every fragment shader differs; at most 100 vertex shaders do.",
        ["Build", "s", "Peak, MB"],
        ([name, f"{cost.seconds:.1f}", f"{cost.megabytes:.0f}"] for name, cost in costs.items()),
    )


def _build(folder: Path, count: int) -> tuple[Cost, Cost]:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "lit.vert").write_text(_VERTEX)
    (folder / "lit.frag").write_text(_FRAGMENT)
    digits = list(range(10))
    axes = {"LIGHTS": digits, "MORPHS": digits, "TILING": digits, "TAPS": list(range(-(-count // 1000)))}
    accept = f'lambda v: v["LIGHTS"] + 10 * v["MORPHS"] + 100 * v["TILING"] + 1000 * v["TAPS"] < {count}'
    variants = f"shadercc.Variants({axes}, filter={accept}, limit={count})"
    write_sconstruct(folder, f'env.ShaderProgram("lit", ["lit.vert", "lit.frag"], variants={variants})')
    cold = measure(SCONS, folder)
    made = sum(path.stat().st_size > 0 for path in (folder / OUT).rglob("lit.*"))
    if made != count * _FILES_OF_A_VARIANT:
        raise BenchmarkError(f"{count} variants gave {made} files, not {count * _FILES_OF_A_VARIANT}")
    return cold, measure(SCONS, folder)
