"""Builds one project with every pipeline: cold, and with nothing to do."""

from pathlib import Path
from statistics import median

from benchmarks.measure import BenchmarkError, Cost, measure, median_cost, run
from benchmarks.pipelines import NativeNinja, NativeSCons, Pipeline, ShaderccCompile, ShaderccSCons
from benchmarks.project import Project, describe_sizes
from benchmarks.report import print_table


def race(title: str, project: Project, work: Path, repeats: int, note: str = "") -> None:
    ninja = NativeNinja(project, work / "ninja")
    baselines: dict[str, Pipeline] = {"Ninja": ninja}
    if not project.is_glsl:
        baselines["SCons"] = NativeSCons(project, work / "scons")
    pipelines = [
        *baselines.values(),
        ShaderccSCons(project, work / "ours"),
        ShaderccCompile(project, work / "cli"),
    ]

    costs = {each: list[Cost]() for each in pipelines}
    idle_times = {each: list[float]() for each in pipelines if each.is_incremental}
    for _ in range(repeats):  # in turns, so that a change in the machine's load affects all
        for each in pipelines:
            command = each.reset()
            costs[each].append(measure(command, each.folder))
            each.check()
            if each.is_incremental:
                idle_times[each].append(_time_with_nothing_to_do(each, command))
    cold = {each: median_cost(costs[each]) for each in pipelines}
    idle = {each: median(times) for each, times in idle_times.items()}

    def row(each: Pipeline) -> list[str]:
        return [
            each.name,
            f"{cold[each].seconds:.2f}",
            *(f"{cold[baseline].seconds / cold[each].seconds:.2f}" for baseline in baselines.values()),
            f"{idle[each]:.3f}" if each in idle else "",
            *(
                f"{idle[baseline] / idle[each]:.2f}" if each in idle else ""
                for baseline in baselines.values()
            ),
            f"{cold[each].megabytes:.0f}",
        ]

    ratios = [f"Speed / {name}'s" for name in baselines]
    sizes = describe_sizes([ninja.folder / ninja.module(source) for source in project.sources])
    print_table(
        f"{title}: {len(project.sources):,} shaders from {'GLSL' if project.is_glsl else 'SPIR-V'}",
        f"{sizes} {note}".strip(),
        ["Pipeline", "Cold, s", *ratios, "Nothing to do, s", *ratios, "Peak, MB"],
        map(row, pipelines),
    )


def _time_with_nothing_to_do(pipeline: Pipeline, command: list[str]) -> float:
    outputs = [
        pipeline.folder / each for source in pipeline.project.sources for each in pipeline.outputs(source)
    ]
    before = [output.stat().st_mtime_ns for output in outputs]
    seconds = run(command, pipeline.folder)
    if before != [output.stat().st_mtime_ns for output in outputs]:
        raise BenchmarkError(f"{pipeline.name} wrote outputs when it had nothing to do")
    return seconds
