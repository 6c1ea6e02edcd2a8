"""Computes each shader's linkage: what it has to know of a program's other stages and variants."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby

from shadercc.engine.plans.plan import Plan
from shadercc.engine.plans.variants import axes_of, variants_of
from shadercc.engine.report import Report
from shadercc.engine.steps.opengl_programs import link_errors
from shadercc.engine.steps.stage_checks import (
    SurveyedStage,
    can_feed,
    counterpart,
    in_pipeline_order,
    mismatches,
    neighbours,
    type_at_vertex,
)
from shadercc.errors import OptionError, SourceLocation, suggestion
from shadercc.ir.shader import PassedOn, Primitives
from shadercc.reflect.linkage import Linkage, ResourceKey
from shadercc.reflect.model import StageVariable
from shadercc.targets.survey import Declared, shared_by
from shadercc.targets.target import LANGUAGES


def link_plan(
    plan: Plan, stages: Sequence[SurveyedStage | None], outputs: Iterable[int], report: Report
) -> dict[int, Linkage]:
    """Checks the stages against each other, and returns the linkage of each output that passes.

    `stages` is indexed by output, with None for a failed one. The other stages of that variant then fail too.
    """
    found: dict[int, Linkage] = {}
    checked, variants = (
        cache(lambda row: list(link_errors(row)) or list(mismatches(row))),
        len(plan.each_variant),
    )
    for number, own in groupby(outputs, lambda each: each // plan.shader_count):
        target, run = plan.targets[number], plan.outputs_of(number)
        distinct = [each for each in dict.fromkeys(stages[run.start : run.stop]) if each]
        shared = _shared(distinct, is_by_stage=target.options.bindings == "sdl3")
        links_by_name = LANGUAGES[target.language].package == "glsl" and target.language != "vkglsl"
        rows: dict[tuple[SurveyedStage | None, ...], list[int]] = defaultdict(list)
        for each in own:
            if (stage := stages[each]) and plan.program is None:
                found[each] = shared[stage.survey.stage]
            elif stage:
                rows[tuple(stages[run.start + each % variants : run.stop : variants])].append(each)
        for row, users in rows.items():
            ordered = in_pipeline_order(filter(None, row))
            errors = checked(ordered) if all(row) else []
            report.add(errors, [each for each in users if stages[each] is ordered[-1]] or users)
            if all(row) and not errors:
                linked = dict(zip(ordered, _linkages(shared, links_by_name, ordered), strict=True))
                found |= {each: linked[stage] for each in users if (stage := stages[each])}
    if not report.status:  # a failed variant may be the only one that declares a constant
        _check_axes(plan, [each for each in set(stages) if each])
    return found


def _check_axes(plan: Plan, stages: Sequence[SurveyedStage]) -> None:
    """Rejects an axis that no shader can depend on, since it would give copies of one shader."""
    known = {name for each in stages for name in each.survey.constants}
    constants, location = variants_of(plan.variants)[0].constants, SourceLocation(plan.inputs[0].file)
    for axis in axes_of(plan.variants):
        if axis in constants and axis not in known:
            raise OptionError(
                f"the axis '{axis}' is no specialisation constant{suggestion(axis, known)}", location
            )
        if axis not in constants and all(each.language == "spirv" for each in stages):
            raise OptionError(
                f"SPIR-V has no defines; make '{axis}' an axis of Variants(constants=...)", location
            )


def _shared(stages: Sequence[SurveyedStage], is_by_stage: bool) -> dict[str, Linkage]:
    """Returns, for each kind of stage, the linkage that all variants have in common."""
    surveys = [each.survey for each in stages]
    return {
        name: shared_by(each for each in surveys if each.stage == name or not is_by_stage)
        for name in dict.fromkeys(each.stage for each in surveys)
    }


def _linkages(
    shared: Mapping[str, Linkage], links_by_name: bool, stages: Sequence[SurveyedStage]
) -> list[Linkage]:
    """Returns the linkage of each stage of one variant."""
    found = [
        shared[stages[at].survey.stage]._replace(
            suffixes=tuple(_suffixes(stages, at)) if links_by_name and not stages[at].survey.opengl else (),
            is_program=True,
            links_by_location=not all(each.links_by_semantic for each in stages),
        )
        for at in range(len(stages))
    ]
    for writer, reader in neighbours(stages):
        before, at = stages.index(writer), stages.index(reader)
        outputs, inputs = writer.survey.outputs, reader.survey.inputs
        writers = {each: output for each in inputs if (output := _output_for(each, outputs, reader))}
        matched = list(writers)
        is_last = reader.survey.stage == "fragment"
        passed_on = writer.survey.passed_on
        if writer.survey.stage == "mesh" or reader.survey.builtin_inputs.isdisjoint(dict(passed_on.builtins)):
            passed_on = PassedOn()
        unread = (each for each in outputs if not counterpart(each, matched))
        added = _unread_outputs_to_declare(outputs, matched, passed_on.locations) if is_last else unread
        found[before] = found[before]._replace(
            next_inputs=tuple(replace(each, name="") for each in matched), is_last=is_last
        )
        found[at] = found[at]._replace(
            dropped=tuple((each.location, each.component) for each in inputs if each not in matched),
            added=tuple(added),
            widened=tuple(
                ((each.location, each.component), output.type.components)
                for each, output in writers.items()
                if output.type.components > each.type.components
            ),
            invariant=tuple(sorted(writer.survey.invariant, key=str)),
            preceding=passed_on,
        )
        if writer.survey.stage == "tessellation_control":  # either may say how to tessellate
            pairs = zip(writer.survey.primitives, reader.survey.primitives, strict=True)
            both = Primitives._make(theirs or ours for theirs, ours in pairs)
            found[before], found[at] = (found[each]._replace(primitives=both) for each in (before, at))
    return found


def _output_for(
    input: StageVariable, outputs: Sequence[StageVariable], reader: SurveyedStage
) -> StageVariable | None:
    output = counterpart(input, outputs)
    return output if output and output.rate == input.rate and can_feed(output, input, reader) else None


def _unread_outputs_to_declare(
    outputs: Sequence[StageVariable], inputs: Sequence[StageVariable], declared: int
) -> Iterator[StageVariable]:
    """Yields the outputs that a fragment shader has to declare as inputs though it does not read them.

    WebGPU compares the types of whole locations, and Direct3D those of all up to the last that is read.
    """
    by_location = {each.location or 0: each for each in inputs}
    for output in outputs:
        if (
            counterpart(output, inputs)
            or type_at_vertex(output).array
            or output.type.columns > 1
            or output.stream
        ):
            continue
        if neighbour := by_location.get(output.location or 0):
            yield replace(output, interpolation=neighbour.interpolation, sampling=neighbour.sampling)
        elif not output.type.scalar.startswith("float") and (output.location or 0) < max(
            [declared, *by_location]
        ):
            yield replace(output, interpolation="flat")


def _suffixes(stages: Sequence[SurveyedStage], at: int) -> Iterator[tuple[ResourceKey, str]]:
    """Yields a suffix for each uniform that has the name of a different one in an earlier stage.

    OpenGL merges uniforms that share a name, so only identical ones may share it.
    """
    earlier = [each for stage in stages[:at] for each in stage.survey.resources]
    for own in stages[at].survey.resources:
        if any(
            _names(own) & _names(other) and _without_uses(own) != _without_uses(other) for other in earlier
        ):
            yield own.shared.key, f"_{stages[at].survey.stage}"


def _names(declared: Declared) -> set[object]:
    """Returns what a resource may be called.

    One with no name is called after its storage and binding, except push constants, which have no binding.
    """
    key = declared.shared.key
    names: set[object] = {re.sub(r"[\W_]+", "_", name, flags=re.ASCII) for name in declared.shared.names}
    if key.kind != "push_constants":
        names.add((key.set, key.binding, key.kind if declared.block else "handle"))
    return names


def _without_uses(declared: Declared) -> Declared:
    return declared._replace(shared=declared.shared._replace(uses=()), is_used=False)
