"""Says where each resource is wanted, by the option `bindings`. Each target numbers them in its own way."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from shadercc.errors import suggestion
from shadercc.ir.shader import Shader
from shadercc.ir.values import Resource, Slot, Storage

BindingModel = str | Mapping[str, tuple[int, ...]]


def choose_bindings(shader: Shader, model: BindingModel, has_classes: bool = False) -> None:
    """Sets each resource's wanted slot.

    With `has_classes`, the target numbers buffers, textures and samplers apart, so registers can stay.
    """
    if has_classes and shader.hlsl:
        replace_resources(shader, lambda each: replace(each, wanted=Slot(*each.source_numbers)))
    if model == "compact":  # all ask for 0, and so get the lowest free number in turn
        replace_resources(shader, lambda each: replace(each, wanted=Slot(each.home.set, 0)))
    elif model == "sdl3":  # which has no push constants
        replace_resources(shader, _as_buffer)
    elif not isinstance(model, str):
        known = {key for each in shader.resources for key in _keys(each)}
        for key in model:
            if key not in known and not key[:1].isdigit() and (hint := suggestion(key, known, cutoff=0.8)):
                shader.warn(None, f"'bindings' names no resource '{key}'{hint}")
        replace_resources(shader, lambda each: _pinned(each, model))


def replace_resources(shader: Shader, change: Callable[[Resource], Resource]) -> None:
    changed = {each: change(each) for each in shader.resources}
    shader.resources = list(changed.values())
    for variable in shader.globals:
        if variable.resource:
            variable.resource = changed[variable.resource]
            variable.storage = variable.resource.storage


def source_key(resource: Resource) -> str:
    """Returns how an option names a resource by number: "set.binding", or "space.register" such as "0.t1"."""
    set, binding = resource.source_numbers
    return f"{set}.{resource.register.kind if resource.register else ''}{binding}"


def _keys(resource: Resource) -> list[str]:
    numbers = "push_constants" if resource.storage is Storage.PUSH_CONSTANTS else source_key(resource)
    return [each for each in (*resource.names, numbers) if each]


def _as_buffer(resource: Resource) -> Resource:
    is_pushed = resource.storage is Storage.PUSH_CONSTANTS
    return replace(resource, storage=Storage.UNIFORM_BUFFER, was_pushed=True) if is_pushed else resource


def _pinned(resource: Resource, model: Mapping[str, tuple[int, ...]]) -> Resource:
    numbers = next((model[key] for key in _keys(resource) if key in model), None)
    if numbers is None:
        return resource
    return replace(
        _as_buffer(resource),
        wanted=Slot(numbers[0] if len(numbers) > 1 else resource.home.set, numbers[-1]),
        is_pinned=True,
    )
