"""Works out, from the surveys of a program's stages and variants, what each has to know of the others."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from shadercc.build.stage_checks import Stage, counterpart, feeds_fragments
from shadercc.reflect.linkage import Key, Linkage
from shadercc.reflect.model import StageVariable
from shadercc.targets.survey import Declared


def linkages(shared: Sequence[Linkage], stages: Sequence[Stage], links_by_name: bool) -> list[Linkage]:
    """For the stages of one variant, which have been checked, from what each shares with all variants."""
    found = [
        shared[at]._replace(suffixes=tuple(_suffixes(stages, at)) if links_by_name else ())
        for at in range(len(stages))
    ]
    if not feeds_fragments(stages):
        return found
    outputs, inputs = stages[0].survey.outputs, stages[1].survey.inputs
    matched = [each for each in inputs if (output := counterpart(each, outputs)) and output.type == each.type]
    dropped = tuple((each.location, each.component) for each in inputs if each not in matched)
    return [
        found[0]._replace(as_read=tuple(replace(each, name="") for each in matched)),
        found[1]._replace(
            dropped=dropped, added=tuple(_needed(outputs, matched)), invariant=stages[0].survey.invariant
        ),
    ]


def _needed(outputs: Sequence[StageVariable], inputs: Sequence[StageVariable]) -> Iterator[StageVariable]:
    """WebGPU compares the types of whole locations, and Direct3D those of all up to the last that is read."""
    by_location = {each.location or 0: each for each in inputs}
    for output in outputs:
        if counterpart(output, inputs) or output.type.array or output.type.columns > 1:
            continue
        if neighbour := by_location.get(output.location or 0):
            yield replace(output, interpolation=neighbour.interpolation, sampling=neighbour.sampling)
        elif not output.type.scalar.startswith("float") and (output.location or 0) < max(
            by_location, default=0
        ):
            yield replace(output, interpolation="flat")


def _suffixes(stages: Sequence[Stage], at: int) -> Iterator[tuple[Key, str]]:
    """OpenGL makes one uniform of those that share a name, so only identical ones may."""
    earlier = [each for stage in stages[:at] for each in stage.survey.resources]
    for own in stages[at].survey.resources:
        if any(_names(own) & _names(other) and _text(own) != _text(other) for other in earlier):
            yield own.shared.key, f"_{stages[at].survey.stage}"


def _names(declared: Declared) -> set[object]:
    """One with no name is called after its binding."""
    return {
        declared.shared.key[:2],
        *(re.sub(r"[\W_]+", "_", name, flags=re.ASCII) for name in declared.shared.names),
    }


def _text(declared: Declared) -> Declared:
    return declared._replace(shared=declared.shared._replace(uses=()))
