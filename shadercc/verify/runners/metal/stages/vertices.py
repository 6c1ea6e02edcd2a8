"""Runs a vertex function, and reads its outputs by their attributes."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from shadercc.reflect.model import Reflection
from shadercc.verify.failures import Rejected
from shadercc.verify.runners.metal.binding import Bindings
from shadercc.verify.runners.metal.function import CompiledFunction
from shadercc.verify.runners.metal.harness import Port
from shadercc.verify.runners.metal.scheduler import Lane
from shadercc.verify.scenario import VERTEX_COUNT, Array, Row, captured, rows

_BUILTINS = {"Position": "position", "PointSize": "point_size", "ClipDistance": "clip_distance"}

# Words by vertex and component, under a built-in's attribute or as "user(name)".
Outputs = dict[str, Array]


def shade(
    function: CompiledFunction,
    bindings: Bindings,
    attributes: Mapping[int, Array],
    vertices: range,
    instance: int,
) -> Outputs:
    def supply(vertex: int, port: Port) -> ArrayLike | None:
        if port.attribute == "attribute":
            return np.asarray(attribute(attributes, port)[vertex])
        builtins = {"vertex_id": vertex, "base_vertex": vertices.start}
        return {"instance_id": instance, "base_instance": instance, **builtins}.get(port.attribute)

    return outputs_of(function, function.run(bindings, [partial(supply, each) for each in vertices]))


def outputs_of(function: CompiledFunction, lanes: Sequence[Lane]) -> Outputs:
    tables = np.array([each.fiber.words for each in lanes])
    return {
        link_name(port): tables[:, port.rows, : components(port)].reshape(len(lanes), -1)
        for port in function.harness.outputs
    }


def record(outputs: Outputs, reflection: Reflection) -> Array:
    """Lays the outputs out vertex by vertex, as `split_record` takes them."""
    columns = [np.zeros((VERTEX_COUNT, 0), "u4")]
    for row in (row for variable in captured(reflection) for row in rows(variable)):
        name = _name_of(row)
        if name not in outputs or outputs[name].shape[1] != row.size:
            raise Rejected(f"there is no output [[{name}]] of {row.size} components")
        columns.append(outputs[name])
    return np.hstack(columns).ravel()


def link_name(port: Port) -> str:
    return f"user({port.argument})" if port.attribute == "user" else port.attribute


def components(port: Port) -> int:
    count = re.search(r"[a-z]([234])\b", port.declaration.type)
    return int(count[1]) if count else 1


def scalar_kind(port: Port) -> str:
    """The kind of the port's scalar type, as NumPy names it: "f", "u" or "i"."""
    type = port.declaration.type
    return "f" if re.search(r"\b(?:float|half)", type) else "u" if re.search(r"\bu", type) else "i"


def attribute(attributes: Mapping[int, Array], port: Port) -> Array:
    values = attributes.get(port.number)
    if values is None or (values.dtype.kind == "f") != (scalar_kind(port) == "f"):
        raise Rejected(
            f"the vertex descriptor has no attribute {port.number} of the type {port.declaration.type}"
        )
    return values


def _name_of(row: Row) -> str:
    if isinstance(row.where, str):
        return _BUILTINS.get(row.where, row.where)
    return f"user(locn{row.where}{f'_{row.component}' * bool(row.component)})"
