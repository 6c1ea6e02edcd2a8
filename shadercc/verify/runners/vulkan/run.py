"""The buffers, images and commands of one run on a Vulkan device."""

from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
import vulkan as vk

from shadercc.api import Result
from shadercc.spirv.binary import read_binary
from shadercc.spirv.grammar import name_of
from shadercc.verify.failures import CannotRun
from shadercc.verify.formats import DEPTH, Format
from shadercc.verify.runners.vulkan.device import Device
from shadercc.verify.scenario import Array

GENERAL = vk.VK_IMAGE_LAYOUT_GENERAL
_HOST_MEMORY = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
_ANY_BUFFER_USE = 0xFF  # transfers, texel, uniform, storage, index and vertex buffers
ADDRESSED = 0x20000  # the device-address usage bit; the Python bindings lack it and the flag below
_WITH_ADDRESS = vk.VkMemoryAllocateFlagsInfo(flags=2)
_TRANSFERS = vk.VK_IMAGE_USAGE_TRANSFER_SRC_BIT | vk.VK_IMAGE_USAGE_TRANSFER_DST_BIT
_SPARSE = vk.VK_IMAGE_CREATE_SPARSE_BINDING_BIT | vk.VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT
_ANY_ACCESS = vk.VK_ACCESS_MEMORY_READ_BIT | vk.VK_ACCESS_MEMORY_WRITE_BIT
_FEATURES = {
    "Float64": "shaderFloat64",
    "Float16": "shaderFloat16",
    "Int64": "shaderInt64",
    "Int16": "shaderInt16",
    "Int8": "shaderInt8",
    "Int64Atomics": "shaderBufferInt64Atomics",
    "Geometry": "geometryShader",
    "StorageImageMultisample": "shaderStorageImageMultisample",
    "SparseResidency": "shaderResourceResidency",
    "MinLod": "shaderResourceMinLod",
    "StorageBuffer16BitAccess": "storageBuffer16BitAccess",
    "StorageBuffer8BitAccess": "storageBuffer8BitAccess",
    "RuntimeDescriptorArray": "runtimeDescriptorArray",
    "VulkanMemoryModel": "vulkanMemoryModel",
}
_SPECIAL_FORMATS = {
    "Depth": "D32_SFLOAT",
    "R11fG11fB10f": "B10G11R11_UFLOAT_PACK32",
    "Rgb10A2": "A2B10G10R10_UNORM_PACK32",
    "Rgb10a2ui": "A2B10G10R10_UINT_PACK32",
}


def vulkan_format(format: Format) -> int:
    channels = "".join(f"{channel}{8 * int(format.dtype[1])}" for channel in "RGBA"[: format.channels])
    return int(getattr(vk, "VK_FORMAT_" + _SPECIAL_FORMATS.get(format.name, f"{channels}_{format.numeric}")))


class Buffer(NamedTuple):
    handle: Any
    content: Any  # mapped


class Image(NamedTuple):
    handle: Any
    view: Any
    format: Format
    shape: tuple[int, ...]  # layers, depth, height and width

    def layers(self, level: int = 0) -> Any:
        return vk.VkImageSubresourceLayers(_aspect(self.format), level, 0, self.shape[0])

    def region(self, level: int = 0) -> Any:
        extent = vk.VkExtent3D(*(max(1, each >> level) for each in self.shape[:0:-1]))
        return vk.VkBufferImageCopy(imageSubresource=self.layers(level), imageExtent=extent)


def _aspect(format: Format) -> int:
    return int(vk.VK_IMAGE_ASPECT_DEPTH_BIT if format == DEPTH else vk.VK_IMAGE_ASPECT_COLOR_BIT)


class Run(ExitStack):
    """Records one command buffer and creates Vulkan objects for it. All are destroyed on exit."""

    def __init__(self, device: Device) -> None:
        super().__init__()
        self.device = device
        pool = self.create("CommandPool", queueFamilyIndex=device.family)
        allocation = vk.VkCommandBufferAllocateInfo(commandPool=pool, commandBufferCount=1)
        self._command_buffers = vk.vkAllocateCommandBuffers(device.handle, allocation)
        self.commands = self._command_buffers[0]
        vk.vkBeginCommandBuffer(self.commands, vk.VkCommandBufferBeginInfo())

    def create(self, kind: str, **fields: object) -> Any:
        handle = getattr(vk, f"vkCreate{kind}")(
            self.device.handle, getattr(vk, f"Vk{kind}CreateInfo")(**fields), None
        )
        self.callback(getattr(vk, f"vkDestroy{kind}"), self.device.handle, handle, None)
        return handle

    def _allocate(self, requirements: Any, flags: int, more: Any = None) -> Any:
        kind = self.device.memory_type(requirements.memoryTypeBits, flags)
        info = vk.VkMemoryAllocateInfo(pNext=more, allocationSize=requirements.size, memoryTypeIndex=kind)
        memory = vk.vkAllocateMemory(self.device.handle, info, None)
        self.callback(vk.vkFreeMemory, self.device.handle, memory, None)
        return memory

    def buffer(self, data: bytes, usage: int = _ANY_BUFFER_USE) -> Buffer:
        device, handle = self.device.handle, self.create("Buffer", size=len(data), usage=usage)
        more = _WITH_ADDRESS if usage & ADDRESSED else None
        memory = self._allocate(vk.vkGetBufferMemoryRequirements(device, handle), _HOST_MEMORY, more)
        vk.vkBindBufferMemory(device, handle, memory, 0)
        content = vk.vkMapMemory(device, memory, 0, len(data), 0)
        content[:] = data
        return Buffer(handle, content)

    def image(
        self,
        format: Format,
        shape: tuple[int, ...],
        usage: int,
        view: str = "2D",
        levels: int = 1,
        samples: int = 1,
        sparse: bool = False,
        swizzle: int = 0,
    ) -> Image:
        device, number, (layers, *extent) = self.device, vulkan_format(format), shape
        kind = getattr(vk, f"VK_IMAGE_TYPE_{view[:2].replace('CU', '2D')}")
        flags, usage = vk.VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT * view.startswith("CUBE"), usage | _TRANSFERS
        flags |= _SPARSE * (sparse and not view.startswith("1D"))
        try:
            vk.vkGetPhysicalDeviceImageFormatProperties(device.physical, number, kind, 0, usage, flags)
        except vk.VkErrorFormatNotSupported:
            raise CannotRun(f"the Vulkan driver lacks {view} images of the format {format.name}") from None
        handle = self.create(
            "Image", flags=flags, imageType=kind, format=number, extent=vk.VkExtent3D(*extent[::-1]),
            mipLevels=levels, arrayLayers=layers, samples=samples, usage=usage,
        )  # fmt: skip
        self._bind_image_memory(handle, bool(flags & _SPARSE))
        whole = vk.VkImageSubresourceRange(_aspect(format), 0, levels, 0, layers)
        self.barrier(
            vk.VkImageMemoryBarrier(
                dstAccessMask=_ANY_ACCESS, newLayout=GENERAL, image=handle, subresourceRange=whole
            )
        )
        return Image(handle, self.view(handle, format, view, levels, layers, swizzle), format, shape)

    def view(self, image: Any, format: Format, kind: str, levels: int, layers: int, swizzle: int) -> Any:
        return self.create(
            "ImageView", image=image, viewType=getattr(vk, f"VK_IMAGE_VIEW_TYPE_{kind}"),
            format=vulkan_format(format), components=vk.VkComponentMapping(*swizzle.to_bytes(4, "little")),
            subresourceRange=vk.VkImageSubresourceRange(_aspect(format), 0, levels, 0, layers),
        )  # fmt: skip

    def _bind_image_memory(self, image: Any, is_sparse: bool) -> None:
        device = self.device
        requirements = vk.vkGetImageMemoryRequirements(device.handle, image)
        memory = self._allocate(requirements, 0)
        if not is_sparse:
            vk.vkBindImageMemory(device.handle, image, memory, 0)
            return
        whole = vk.VkSparseImageOpaqueMemoryBindInfo(
            image, pBinds=[vk.VkSparseMemoryBind(0, requirements.size, memory)]
        )
        vk.vkQueueBindSparse(device.queue, 1, [vk.VkBindSparseInfo(pImageOpaqueBinds=[whole])], None)
        vk.vkQueueWaitIdle(device.queue)

    def barrier(self, *images: Any) -> None:
        everything = vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
        memory = vk.VkMemoryBarrier(
            srcAccessMask=_ANY_ACCESS, dstAccessMask=_ANY_ACCESS | vk.VK_ACCESS_HOST_READ_BIT
        )
        after = everything | vk.VK_PIPELINE_STAGE_HOST_BIT
        vk.vkCmdPipelineBarrier(
            self.commands, everything, after, 0, 1, [memory], 0, None, len(images), images or None
        )

    def upload(self, image: Image, level: int, texels: Array) -> None:
        vk.vkCmdCopyBufferToImage(
            self.commands,
            self.buffer(texels.tobytes()).handle,
            image.handle,
            GENERAL,
            1,
            [image.region(level)],
        )

    def download(self, image: Image) -> Array:
        """Records a copy of an image into an array.

        The array is filled on submission, and freed with the run.
        """
        texels = np.zeros((*image.shape, image.format.channels), image.format.dtype)
        buffer = self.buffer(texels.tobytes())
        vk.vkCmdCopyImageToBuffer(self.commands, image.handle, GENERAL, buffer.handle, 1, [image.region()])
        return np.frombuffer(buffer.content, texels.dtype).reshape(texels.shape)

    def stage(self, shader: Result) -> Any:
        assert isinstance(shader.code, bytes)
        for instruction in read_binary(shader.code, "").instructions:
            if instruction.name == "OpCapability" and (
                feature := _FEATURES.get(name_of("Capability", instruction.words[0]))
            ):
                self.device.require(feature)
        return vk.VkPipelineShaderStageCreateInfo(
            stage=getattr(vk, f"VK_SHADER_STAGE_{shader.reflection.stage.upper()}_BIT"),
            module=self.create("ShaderModule", codeSize=len(shader.code), pCode=shader.code),
            pName=shader.reflection.entry_point,
        )

    def use(self, bind_point: int, pipeline: Any) -> None:
        self.callback(vk.vkDestroyPipeline, self.device.handle, pipeline, None)
        vk.vkCmdBindPipeline(self.commands, bind_point, pipeline)
        self.barrier()  # the uploads are done

    def dispatch(self, stage: Any, layout: Any) -> None:
        info = vk.VkComputePipelineCreateInfo(stage=stage, layout=layout)
        self.use(
            vk.VK_PIPELINE_BIND_POINT_COMPUTE,
            vk.vkCreateComputePipelines(self.device.handle, None, 1, [info], None)[0],
        )
        vk.vkCmdDispatch(self.commands, 1, 1, 1)

    def submit(self) -> None:
        self.barrier()
        vk.vkEndCommandBuffer(self.commands)
        vk.vkQueueSubmit(self.device.queue, 1, [vk.VkSubmitInfo(pCommandBuffers=[self.commands])], None)
        vk.vkQueueWaitIdle(self.device.queue)
