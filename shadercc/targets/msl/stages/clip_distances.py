"""Passes clip distances as varyings too, since a fragment function cannot read the built-in."""

from collections.abc import Sequence
from dataclasses import replace

from shadercc.ir.builder import Builder
from shadercc.ir.rewrite import at_end
from shadercc.ir.shader import VERTEX_STAGES, Shader
from shadercc.ir.types import FLOAT, Value, Varying
from shadercc.ir.values import Storage, Variable
from shadercc.passes.memory.views import Direct, Location, Scattered, relocate


def clip_varyings(distances: Variable) -> list[Variable]:
    return [
        Variable(FLOAT, distances.storage, varying=Varying(semantic=f"user(clip{at})"), name=f"clip_{at}")
        for at in range(distances.type.count)
    ]


def copy_clip_distances(
    builder: Builder, written: Variable, vertex: Sequence[Value], member: Variable, varyings: list[Variable]
) -> None:
    """Copies the distances one by one, since the member is a C array, which cannot be assigned."""
    for at, output in enumerate(varyings):
        distance = builder.load(builder.access(written, *vertex, at))
        builder.store(builder.access(member, at), distance)
        builder.store(output, distance)


def pass_clip_distances(shader: Shader) -> None:
    if given := shader.find_builtin("ClipDistance", Storage.INPUT):
        inputs = clip_varyings(given)
        view = Scattered(given.type, lambda at: Direct(FLOAT, Location(inputs[at])))
        relocate(shader, {given: (inputs, lambda _: view)})
    if shader.stage in VERTEX_STAGES and (written := shader.find_builtin("ClipDistance", Storage.OUTPUT)):
        member, outputs = shader.add(replace(written)), [shader.add(each) for each in clip_varyings(written)]
        written.make_private()
        at_end(shader, lambda builder: copy_clip_distances(builder, written, (), member, outputs))
