"""Builds many variants of one program, and builds them again after small changes."""

import json
import shutil
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from benchmarks.latency import PAUSE, next_event, watching
from benchmarks.measure import BenchmarkError, Cost, measure, median_cost
from benchmarks.pipelines import OUT, write_sconstruct
from benchmarks.report import print_table
from benchmarks.tools import SCONS, TARGETS
from shadercc import Pack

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
_HOW_THEY_DIFFER = "Every fragment shader differs; at most 100 vertex shaders do."
_IN_USE = {"LIGHTS": 3, "MORPHS": 0, "TILING": 0, "TAPS": 0}
_FILES_OF_A_VARIANT = 2 * 2 * len(TARGETS)  # two stages, code and reflection


def rebuild_variants(work: Path, count: int, repeats: int) -> None:
    runs = [_rebuilds(work / "variants", count) for _ in range(repeats)]
    costs = {name: median_cost(each[name] for each in runs) for name in runs[0]}
    print_table(
        f"{count:,} variants, with loose files",
        f"One program through SCons, to four targets: {count * _FILES_OF_A_VARIANT:,} files. "
        + _HOW_THEY_DIFFER,
        ["Build", "s", "Share of cold", "Peak, MB"],
        (
            [name, f"{seconds:.1f}", f"{seconds / costs['Cold'].seconds:.1%}", f"{megabytes:.0f}"]
            for name, (seconds, megabytes) in costs.items()
        ),
    )


def _rebuilds(folder: Path, count: int) -> dict[str, Cost]:
    _write_project(folder, count)
    costs = {"Cold": measure(SCONS, folder)}
    _check_files(folder, count)
    costs["Nothing to do"] = measure(SCONS, folder)
    (folder / "lit.frag").write_text(_FRAGMENT.replace("void main", "// A remark.\nvoid main"))
    costs["A comment's edit"] = measure(SCONS, folder)
    _write_script(folder, count + 10)
    costs["Ten more variants"] = measure(SCONS, folder)
    _check_files(folder, count + 10)
    _write_script(folder, count + 10, ', target_options={"msl30": {"flip_y": True}}')
    costs["One target's option"] = measure(SCONS, folder)
    return costs


def _check_files(folder: Path, count: int) -> None:
    made = sum(path.stat().st_size > 0 for path in (folder / OUT).rglob("lit.*"))
    if made != count * _FILES_OF_A_VARIANT:
        raise BenchmarkError(f"{count} variants gave {made} files, not {count * _FILES_OF_A_VARIANT}")


def pack_variants(work: Path, counts: Sequence[int]) -> None:
    rows, folder = [], work / "packed"
    for count in counts:
        _write_project(folder, count, ", SHADEROUT=None", 'env.ShaderPack("lit.pack", lit)')
        cold, idle = measure(SCONS, folder), measure(SCONS, folder)
        last = {
            "LIGHTS": (count - 1) % 10,
            "MORPHS": (count - 1) // 10 % 10,
            "TILING": (count - 1) // 100 % 10,
        }
        Pack(folder / "lit.pack").find("lit", "fragment", {**last, "TAPS": (count - 1) // 1000}, TARGETS[-1])
        share, size = idle.seconds / cold.seconds, (folder / "lit.pack").stat().st_size / 1e6
        rows.append(
            [
                f"{count:,}",
                f"{cold.seconds:.1f}",
                f"{cold.megabytes:.0f}",
                f"{idle.seconds:.1f}",
                f"{share:.1%}",
                f"{size:.0f}",
            ]
        )
    print_table(
        "Variants in a pack, with no loose files",
        f"One program through SCons, to four targets; one run. {_HOW_THEY_DIFFER}",
        ["Variants", "Cold, s", "Peak, MB", "Nothing to do, s", "Share of cold", "Pack, MB"],
        rows,
    )


def watch_variants(work: Path, count: int, samples: int) -> None:
    """Measures the time from saving a fragment shader to the event that announces its outputs."""
    times = {}
    for name, number in (("A lone shader", 0), (f"The variant in use, of {count}", count)):
        folder = work / "watched"
        _write_project(folder, number or 1)
        if not number:
            write_sconstruct(folder, f'env.Shader("lit.frag", defines={_IN_USE})')
        with watching(folder, []) as watch:
            assert watch.stdin
            watch.stdin.write(json.dumps({"drawing": [{"variant": _IN_USE}]}).encode() + b"\n")
            watch.stdin.flush()
            next_event(watch)
            times[name] = median(_save_and_wait(folder, watch, each) for each in range(samples))
    print_table(
        "From save to the variant in use",
        f"Under `shadercc watch`, to four targets; the median of {samples}.",
        ["Edit of", "ms", "Time / lone"],
        (
            [name, f"{each * 1000:.1f}", f"{each / times['A lone shader']:.2f}"]
            for name, each in times.items()
        ),
    )


def _save_and_wait(folder: Path, watch: "subprocess.Popen[bytes]", sample: int) -> float:
    time.sleep(PAUSE)
    start = time.perf_counter()
    (folder / "lit.frag").write_text(_FRAGMENT.replace("0.1 *", f"{sample + 2}.5 *"))
    event = next_event(watch)
    seconds = time.perf_counter() - start
    if len(event["outputs"]) != len(TARGETS):
        raise BenchmarkError(f"shadercc watch first announced {len(event['outputs'])} files")
    while not event.get("complete", True):
        event = next_event(watch)
    return seconds


def _write_project(folder: Path, count: int, arguments: str = "", rest: str = "") -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "lit.vert").write_text(_VERTEX)
    (folder / "lit.frag").write_text(_FRAGMENT)
    _write_script(folder, count, arguments, rest)


def _write_script(folder: Path, count: int, arguments: str = "", rest: str = "") -> None:
    digits = list(range(10))
    axes = {"LIGHTS": digits, "MORPHS": digits, "TILING": digits, "TAPS": list(range(-(-count // 1000)))}
    accept = f'lambda v: v["LIGHTS"] + 10 * v["MORPHS"] + 100 * v["TILING"] + 1000 * v["TAPS"] < {count}'
    variants = f"shadercc.Variants({axes}, filter={accept}, limit={count})"
    call = f'lit = env.ShaderProgram("lit", ["lit.vert", "lit.frag"], variants={variants}{arguments})'
    write_sconstruct(folder, f"{call}\n{rest}")
