"""Makes a scenario's resources, and binds them where a shader's reflection says."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import vulkan as vk

from shadercc.api import translate
from shadercc.reflect.model import ImageInfo, Resource, Slot
from shadercc.verify.companions import sample_writer
from shadercc.verify.failures import CannotRun
from shadercc.verify.runners.vulkan.run import GENERAL, Buffer, Image, Run, vulkan_format
from shadercc.verify.scenario import PUSH_CONSTANTS, Array, Key, Scenario, Texture, descriptors

_DESCRIPTOR_TYPES = {
    "sampler": vk.VK_DESCRIPTOR_TYPE_SAMPLER,
    "combined_texture": vk.VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
    "texture": vk.VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
    "storage_image": vk.VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
    "texel_buffer": vk.VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
    "storage_texel_buffer": vk.VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
    "uniform_buffer": vk.VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    "storage_buffer": vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    "subpass_input": vk.VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT,
}
_IMAGE_USES = {
    "storage_image": vk.VK_IMAGE_USAGE_STORAGE_BIT,
    "subpass_input": vk.VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT,
}
_WRAPS = {
    "repeat": vk.VK_SAMPLER_ADDRESS_MODE_REPEAT,
    "mirror": vk.VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
    "clamp": vk.VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
}


class Descriptors:
    def __init__(self, run: Run, scenario: Scenario, resources: Sequence[Resource] = ()) -> None:
        self._run = run
        self._scenario = scenario
        self._bindings: dict[tuple[int, int], tuple[int, str, list[Any]]] = {}
        self.buffers: dict[Key, Buffer] = {}
        self.storage_images: dict[Key, Image] = {}
        self.storage_texels: dict[Key, Array] = {}
        self.attachments: dict[int, Image] = {}  # subpass inputs, by index
        for resource in resources:
            for slot in resource.slots:
                # Slots that share a binding are one descriptor under several declarations.
                if (
                    slot.set is not None
                    and slot.binding is not None
                    and (slot.set, slot.binding) not in self._bindings
                ):
                    self._add(resource, slot, slot.set, slot.binding)
                elif (
                    slot.set is not None and slot.binding is not None and slot.kind in ("texture", "sampler")
                ):
                    self._combine(resource, slot, slot.set, slot.binding)

    def _combine(self, resource: Resource, slot: Slot, set: int, binding: int) -> None:
        """Makes one combined descriptor of a texture and a sampler at one binding, as SDL3 does."""
        type, field, earlier = self._bindings[set, binding]
        if type == _DESCRIPTOR_TYPES["sampler" if slot.kind == "texture" else "texture"]:
            own = [self._image_info(resource, slot, *pair) for pair in descriptors(resource, slot)]
            pairs = zip(*((earlier, own) if slot.kind == "texture" else (own, earlier)), strict=False)
            content = [
                vk.VkDescriptorImageInfo(one.sampler, other.imageView, GENERAL) for one, other in pairs
            ]
            self._bindings[set, binding] = (_DESCRIPTOR_TYPES["combined_texture"], field, content)

    def _add(self, resource: Resource, slot: Slot, set: int, binding: int) -> None:
        if slot.kind not in _DESCRIPTOR_TYPES:
            raise CannotRun(f"descriptors of the kind {slot.kind} are not made")
        pairs = list(descriptors(resource, slot))
        if slot.kind.endswith("texel_buffer"):
            field, content = "pTexelBufferView", [self._texel_buffer(key) for key, _ in pairs]
        elif slot.kind.endswith("buffer"):
            self.buffers |= {
                key: self._run.buffer(self._scenario.buffers[key])
                for key, _ in pairs
                if key not in self.buffers
            }
            field, content = "pBufferInfo", [_whole(self.buffers[key]) for key, _ in pairs]
        else:
            field, content = "pImageInfo", [self._image_info(resource, slot, *pair) for pair in pairs]
        self._bindings[set, binding] = (_DESCRIPTOR_TYPES[slot.kind], field, content)

    def add_own_buffer(self, buffer: Buffer) -> int:
        """Puts a buffer of the verifier's at binding 0 of a new set, and returns the set's number."""
        set = max((set + 1 for set, _ in self._bindings), default=0)
        self._bindings[set, 0] = (_DESCRIPTOR_TYPES["storage_buffer"], "pBufferInfo", [_whole(buffer)])
        return set

    def _texel_buffer(self, key: Key) -> Any:
        _, format, (texels,), _ = self._scenario.textures[key]
        buffer = self._run.buffer(texels.tobytes())
        self.storage_texels[key] = np.frombuffer(buffer.content, texels.dtype).reshape(texels.shape)
        return self._run.create(
            "BufferView", buffer=buffer.handle, format=vulkan_format(format), range=texels.nbytes
        )

    def _image_info(self, resource: Resource, slot: Slot, key: Key, sampler_key: Key) -> Any:
        image = self._image(key, slot.kind, slot.image) if slot.image else None
        if image and slot.kind == "storage_image":
            self.storage_images[key] = image
        elif image and slot.kind == "subpass_input":
            self.attachments[(resource.input_attachment or 0) + key.element] = image
        sampler = self._sampler(sampler_key) if slot.kind in ("sampler", "combined_texture") else None
        return vk.VkDescriptorImageInfo(sampler, image.view if image else None, GENERAL)

    def _image(self, key: Key, kind: str, info: ImageInfo) -> Image:
        run, texture = self._run, self._scenario.textures[key]
        _, format, levels, swizzle = texture
        view = info.dimension.upper().replace("SUBPASS", "2D") + "_ARRAY" * info.arrayed
        usage = _IMAGE_USES.get(kind, vk.VK_IMAGE_USAGE_SAMPLED_BIT)
        if info.multisampled:
            usage |= vk.VK_IMAGE_USAGE_STORAGE_BIT
            layers, _, height, width, _ = levels[0].shape
            image = run.image(format, (layers, 1, height, width), usage, view, samples=texture.samples)
            self._write_samples(image, texture)
            return image._replace(view=run.view(image.handle, format, view, 1, layers, swizzle))
        image = run.image(
            format,
            levels[0].shape[:4],
            usage,
            view,
            len(levels),
            sparse=self._scenario.is_sparse,
            swizzle=swizzle,
        )
        for level, texels in enumerate(levels):
            run.upload(image, level, texels)
        return image

    def _write_samples(self, image: Image, texture: Texture) -> None:
        run, writer = self._run, Descriptors(self._run, Scenario("compute"))
        writer.add_own_buffer(run.buffer(texture.levels[0].tobytes()))
        content = [vk.VkDescriptorImageInfo(None, image.view, GENERAL)]
        writer._bindings[0, 1] = (_DESCRIPTOR_TYPES["storage_image"], "pImageInfo", content)
        stage = run.stage(translate(sample_writer(texture), "spirv"))
        run.dispatch(stage, writer.bind(vk.VK_PIPELINE_BIND_POINT_COMPUTE))

    def _sampler(self, key: Key) -> Any:
        linear, wrap, comparison = self._scenario.samplers[key]
        return self._run.create(
            "Sampler", magFilter=int(linear), minFilter=int(linear), mipmapMode=int(linear), maxLod=1000.0,
            addressModeU=_WRAPS[wrap], addressModeV=_WRAPS[wrap], addressModeW=_WRAPS[wrap],
            compareEnable=comparison, compareOp=vk.VK_COMPARE_OP_LESS_OR_EQUAL,
        )  # fmt: skip

    def bind(self, bind_point: int) -> Any:
        """Creates and binds the descriptor sets and push constants, and returns the pipeline layout."""
        run, device, stages = self._run, self._run.device, vk.VK_SHADER_STAGE_ALL
        count = max((set + 1 for set, _ in self._bindings), default=0)
        pushed = self._scenario.buffers.get(PUSH_CONSTANTS, b"")
        if count > device.limits.maxBoundDescriptorSets or len(pushed) > device.limits.maxPushConstantsSize:
            raise CannotRun(
                "the Vulkan driver has too few descriptor sets or too little room for push constants"
            )
        layouts = [self._set_layout(set) for set in range(count)]
        ranges = [vk.VkPushConstantRange(stages, 0, len(pushed))] if pushed else None
        layout = run.create("PipelineLayout", pSetLayouts=layouts or None, pPushConstantRanges=ranges)
        if pushed:
            vk.vkCmdPushConstants(run.commands, layout, stages, 0, len(pushed), vk.ffi.from_buffer(pushed))
        if layouts:
            needed = Counter(type for type, _, content in self._bindings.values() for _ in content)
            pool = run.create(
                "DescriptorPool",
                maxSets=count,
                pPoolSizes=[vk.VkDescriptorPoolSize(*each) for each in needed.items()],
            )
            sets = vk.vkAllocateDescriptorSets(
                device.handle, vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=layouts)
            )
            writes = [
                vk.VkWriteDescriptorSet(
                    dstSet=sets[set],
                    dstBinding=binding,
                    descriptorCount=len(content),
                    descriptorType=type,
                    **{field: content},
                )
                for (set, binding), (type, field, content) in self._bindings.items()
            ]
            vk.vkUpdateDescriptorSets(device.handle, len(writes), writes, 0, None)
            vk.vkCmdBindDescriptorSets(run.commands, bind_point, layout, 0, count, sets, 0, None)
        return layout

    def _set_layout(self, wanted: int) -> Any:
        bindings = [
            vk.VkDescriptorSetLayoutBinding(binding, type, len(content), _stages_for(type))
            for (set, binding), (type, _, content) in self._bindings.items()
            if set == wanted
        ]
        return self._run.create("DescriptorSetLayout", pBindings=bindings or None)


def _stages_for(type: int) -> int:
    is_attachment = type == vk.VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT
    return int(vk.VK_SHADER_STAGE_FRAGMENT_BIT if is_attachment else vk.VK_SHADER_STAGE_ALL)


def _whole(buffer: Buffer) -> Any:
    return vk.VkDescriptorBufferInfo(buffer.handle, 0, len(buffer.content))
