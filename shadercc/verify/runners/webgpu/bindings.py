"""Builds bind group layouts from reflection alone, and binds a scenario's resources to them."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from shadercc.reflect.model import BindingLayout, Reflection, Resource, Slot
from shadercc.targets.options import WgslOptions
from shadercc.verify.failures import CannotRun, Rejected
from shadercc.verify.formats import DEPTH
from shadercc.verify.runners.webgpu.device import Descriptor, Device
from shadercc.verify.runners.webgpu.textures import download, upload, webgpu_format
from shadercc.verify.scenario import Key, Observed, Scenario, Texture, descriptors, host_buffer

_WRAPS = {"repeat": "repeat", "mirror": "mirror-repeat", "clamp": "clamp-to-edge"}
# Storage formats that every device supports: first for read-write access, then for read or write alone.
_READ_WRITE_FORMATS = {"r32float", "r32sint", "r32uint"}
_CORE_FORMATS = {
    *_READ_WRITE_FORMATS,
    *("rgba8unorm", "rgba8snorm", "rgba8sint", "rgba8uint"),
    *(each + numeric for each in ("rg32", "rgba16", "rgba32") for numeric in ("float", "sint", "uint")),
}


class Bindings:
    def __init__(
        self, device: Device, reflections: Sequence[Reflection], scenario: Scenario, options: WgslOptions
    ) -> None:
        self._device = device
        self._scenario = scenario
        self._options = options
        self._entries: dict[tuple[int, int], tuple[BindingLayout, Callable[[], Any]]] = {}
        self._buffer_sizes: dict[Key, int] = {}
        self._buffers: dict[Key, Any] = {}
        self._textures: dict[Key, Any] = {}
        self._storage_images: set[Key] = set()
        for reflection in reflections:
            for resource in reflection.resources:
                for slot in resource.slots:
                    self._add_slot(resource, slot)
            for value in reflection.host_values:
                make = partial(self._host_buffer, reflection, value.layout)
                self._add(value.set, value.binding, value.layout, make)
        count = max((group + 1 for group, _ in self._entries), default=0)
        if count > device.handle.limits["max-bind-groups"]:
            raise CannotRun("the WebGPU device has too few bind groups")
        self._group_layouts = [self._group_layout(group) for group in range(count)]
        self.layout = device.handle.create_pipeline_layout(bind_group_layouts=self._group_layouts)

    # Layouts

    def _add_slot(self, resource: Resource, slot: Slot) -> None:
        layout, (key, sampler_key) = slot.layout, next(descriptors(resource, slot))
        if layout is None:
            raise Rejected(f"the reflection has no layout for '{slot.name}'")
        if layout.member == "buffer":
            self._buffer_sizes[key] = max(self._buffer_sizes.get(key, 0), layout.min_binding_size or 0)
            make = partial(self._buffer, key)
        elif layout.member == "sampler":
            make = partial(self._sampler, sampler_key, layout)
        else:
            self._storage_images |= {key} if layout.member == "storageTexture" else set()
            make = partial(self._view, key, layout)
        self._add(slot.set, slot.binding, layout, make)

    def _add(
        self, group: int | None, binding: int | None, layout: BindingLayout | None, make: Callable[[], Any]
    ) -> None:
        if group is None or binding is None or layout is None:
            raise Rejected("the reflection leaves out a group, a binding or a layout")
        known, make = self._entries.get((group, binding), (layout, make))
        # The stages of a program share the entry, and each may declare only a part of a buffer.
        stages = "|".join(dict.fromkeys([*known.visibility.split("|"), layout.visibility]))
        size = max(known.min_binding_size or 0, layout.min_binding_size or 0) or None
        both = {replace(each, visibility=stages, min_binding_size=size) for each in (known, layout)}
        if len(both) > 1:
            raise Rejected(f"the reflection has two layouts for group {group}, binding {binding}")
        self._entries[group, binding] = both.pop(), make

    def _group_layout(self, wanted: int) -> Any:
        entries = [
            self._layout_entry(binding, layout)
            for (group, binding), (layout, _) in self._entries.items()
            if group == wanted
        ]
        return self._device.handle.create_bind_group_layout(entries=entries)

    def _layout_entry(self, binding: int, layout: BindingLayout) -> Descriptor:
        if layout.access == "read-write" and layout.format not in _READ_WRITE_FORMATS:
            self._device.require("texture-formats-tier2", f"reading and writing {layout.format}")
        elif layout.format == "bgra8unorm":
            self._device.require("bgra8unorm-storage")
        elif layout.format and layout.format not in _CORE_FORMATS:
            self._device.require("texture-formats-tier1", f"storage images of {layout.format}")
        fields = {name: each for name, each in asdict(layout).items() if each is not None}
        visibility, member = fields.pop("visibility").upper(), fields.pop("member").replace("Tex", "_tex")
        return {"binding": binding, "visibility": visibility, member: fields}

    # Resources

    def groups(self) -> list[Any]:
        """Creates the bind groups.

        Call it after the pipeline is made, so that a wrong layout is reported before a missing resource.
        """
        return [
            self._device.group(
                layout,
                {binding: make() for (group, binding), (_, make) in self._entries.items() if group == number},
            )
            for number, layout in enumerate(self._group_layouts)
        ]

    def _host_buffer(self, reflection: Reflection, layout: BindingLayout | None) -> Any:
        size = (layout and layout.min_binding_size) or 0
        return self._device.buffer(host_buffer(reflection, self._scenario).ljust(size, b"\0"))

    def _buffer(self, key: Key) -> Any:
        if key not in self._buffers:
            padded = self._scenario.buffers[key].ljust(self._buffer_sizes[key], b"\0")
            self._buffers[key] = self._device.buffer(padded)
        return self._buffers[key]

    def _sampler(self, key: Key, layout: BindingLayout) -> Any:
        linear, wrap, _ = self._scenario.samplers[key]
        has_depth = any(each.format == DEPTH for each in self._scenario.textures.values())
        if linear and has_depth and layout.type == "non-filtering":
            raise CannotRun("WebGPU filters depth only when it compares")
        filter, mode = "linear" if linear else "nearest", _WRAPS[wrap]
        return self._device.handle.create_sampler(
            mag_filter=filter, min_filter=filter, mipmap_filter=filter,
            address_mode_u=mode, address_mode_v=mode, address_mode_w=mode,
            compare="less-equal" if layout.type == "comparison" else None,
        )  # fmt: skip

    def _view(self, key: Key, layout: BindingLayout) -> Any:
        texture = self._scenario.textures[key]
        if layout.sample_type == "float":
            self._device.require("float32-filterable")
        if self._options.image_formats and layout.format not in (None, webgpu_format(texture.format)):
            raise CannotRun("the option 'image_formats' chooses another format than the original runs with")
        if key not in self._textures:
            uploaded = self._as_2d(texture) if texture.info.dimension == "buffer" else texture
            self._textures[key] = upload(self._device, uploaded, key in self._storage_images)
        return self._textures[key].create_view(dimension=layout.view_dimension)

    def _as_2d(self, texel_buffer: Texture) -> Texture:
        width, texels = self._options.texel_buffer_width, texel_buffer.levels[0][0, 0, 0]
        whole_rows = np.pad(texels, ((0, -len(texels) % width), (0, 0)))
        return texel_buffer._replace(levels=[whole_rows.reshape(1, 1, -1, width, texels.shape[1])])

    def read_back(self, observed: Observed) -> None:
        for key, buffer in self._buffers.items():
            content = bytes(self._device.queue.read_buffer(buffer))
            observed.buffers[key] = content[: len(self._scenario.buffers[key])]
        for key in self._storage_images:
            _, format, (before,), _ = self._scenario.textures[key]
            texels = download(self._device, self._textures[key], format.dtype, format.channels)
            observed.images[key] = texels.ravel()[: before.size].reshape(before.shape)
