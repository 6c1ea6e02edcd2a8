"""Lists the constants that tell a host what to set: OpenGL's names, the attributes' types and host values."""

from collections.abc import Iterator, Sequence
from itertools import product

from shadercc.package.header.c_text import joined, string_literal
from shadercc.package.header.constants import Json, resource_name
from shadercc.package.header.initial_values import holds_loose_uniforms
from shadercc.package.header.member_parts import Member

# The parts of a constant's name, and its value. None is the name of something that the stage does not use.
HostConstant = tuple[tuple[str, ...], int | str | None]


def is_opengl(reflection: Json) -> bool:
    return bool(reflection["target"].startswith(("glsl", "essl")))


def attributes(reflection: Json) -> list[Json]:
    inputs = reflection["inputs"] if reflection["stage"] == "vertex" else ()
    return [each for each in inputs if each["location"] is not None]


def scalar_constant(type: Json) -> str:
    return f"SHADERCC_{joined(type['scalar']).upper()}"


def resource_at(reflection: Json, binding: Json | None) -> Json | None:
    """Returns the resource that a slot or a host value refers to by its numbers in the source."""
    if binding is None:
        return None
    keys = ("set", "binding", "register")
    return next(
        (e for e in reflection["resources"] if all(e.get(key) == binding.get(key) for key in keys)), None
    )


def element_name(slot: Json, element: int | None) -> str:
    """Returns OpenGL's name for an element of a slot, or with None for the slot's start."""
    name: str = slot["name"]
    if "[]" in name:  # a sampler in an array of structs
        return name.replace("[]", f"[{element or 0}]")
    return name if element is None or slot["count"] == 1 else f"{name}[{element}]"


def host_constants(target: str, reflection: Json) -> Iterator[HostConstant]:
    for attribute in attributes(reflection):
        name, type = ("attribute", attribute["name"] or str(attribute["location"])), attribute["type"]
        yield (*name, "scalar"), scalar_constant(type)
        yield from (((*name, each), type[each]) for each in ("components", "columns"))
        if is_opengl(reflection):
            yield (target, *name, "name"), string_literal(attribute["emitted_name"])
    for resource in reflection["resources"]:
        own = _opengl_names(reflection, resource) if is_opengl(reflection) else _element_slots(resource)
        yield from (((target, resource_name(resource), *parts), value) for parts, value in own)
    for value in reflection["host_values"]:
        about = resource_at(reflection, value["resource"])
        start = (
            target,
            reflection["stage"],
            "host",
            value["supplies"],
            resource_name(about) if about else "",
        )
        if is_opengl(reflection):
            yield (*start, "name"), string_literal(value["emitted_name"])
        numbers = ("set", "binding", "offset", "array_stride")
        yield from (((*start, each), value[each]) for each in numbers if value[each] is not None)


def _element_slots(resource: Json) -> Iterator[HostConstant]:
    for slot in (each for each in resource["slots"] if each["element"] is not None):
        role = "sampler" * (slot["kind"] == "sampler" != resource["kind"])
        for each in ("set", "binding"):
            if slot[each] is not None:
                yield (str(slot["element"]), role, each), slot[each]


def _opengl_names(reflection: Json, resource: Json) -> Iterator[HostConstant]:
    if resource["kind"] == "sampler":
        return
    uniforms = [each for slot in resource["slots"] for each in slot["uniforms"]]
    is_plain = resource["block"] and (holds_loose_uniforms(resource) or not resource["reserved"])
    if uniforms or is_plain:
        yield from _uniform_names(resource["block"]["members"], uniforms)
        return
    yield ("name",), None
    for at, slot in enumerate(resource["slots"]):
        name, sampler = string_literal(element_name(slot, None)), resource_at(reflection, slot["sampler"])
        is_first = not resource["reserved"] or slot["binding"] == resource["reserved"]["binding"]
        if is_first:
            yield ("name",), name
        if sampler or not is_first:
            own = resource_name(sampler) if sampler else str(at)
            yield (own, "name"), name
            yield (own, "binding"), slot["binding"]


def _uniform_names(members: Sequence[Member], uniforms: Sequence[Member]) -> Iterator[HostConstant]:
    """Names each constant after the source's member, since the code's name may have had to change."""
    paths = dict(_uniform_paths(members, "", 0))
    yield from (((path, "name"), None) for path in paths.values())
    for each in uniforms:
        path = paths.get((each["offset"], *each["type"]["array"])) or str(each["name"])
        yield (path, "name"), string_literal(each["name"])


def _uniform_paths(members: Sequence[Member], path: str, start: int) -> Iterator[tuple[tuple[int, ...], str]]:
    """Splits members as OpenGL does. Yields each uniform's offset and any length, and then its path."""
    for member in members:
        lengths, is_struct = member["type"]["array"], member["type"]["scalar"] == "struct"
        outer = lengths if is_struct else lengths[:-1]
        for indices in product(*map(range, outer)):
            own = joined(path, member["name"] or str(member["offset"]), *map(str, indices))
            steps = zip(indices, member["array_strides"], strict=False)
            offset = start + member["offset"] + sum(index * stride for index, stride in steps)
            if is_struct:
                yield from _uniform_paths(member["members"], own, offset)
            else:
                yield (offset, *lengths[-1:]), own
