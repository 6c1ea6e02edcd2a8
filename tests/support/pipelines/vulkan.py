"""Runs a whole pipeline of SPIR-V modules on Vulkan: a draw, a mesh draw, a dispatch or a launch of rays.

Every stage sees the same resources, at these bindings of set 0 unless the caller moves them:

RESULTS    a storage buffer of zeros
NUMBERS    a storage buffer of the floats 1, 2, 3... or of `Work.numbers`
SCENE      an acceleration structure; see `_scene`
ADDRESSES  a uniform buffer with the addresses of the results, the numbers and the scene, 8 bytes each
BUFFERS    an array of four storage buffers, the nth full of the float n + 1
TEXTURES   an array of four combined samplers, the nth with one texel of 10 * (n + 1)

Fragments are added to a black picture. The second viewport is the picture's left half.
"""

import struct
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest
import vulkan as vk

from shadercc.verify.formats import named_format
from shadercc.verify.runners.vulkan.device import Device
from shadercc.verify.runners.vulkan.run import ADDRESSED, GENERAL, Run, vulkan_format

RESULTS, NUMBERS, SCENE, ADDRESSES, BUFFERS, TEXTURES = range(6)
SIZE, LAYERS, WORDS, STENCIL = 32, 2, 8192, 5

_COLOUR = named_format("Rgba32f")
_ANY_USE = (
    0xFF
    | ADDRESSED
    | sum(
        getattr(vk, f"VK_BUFFER_USAGE_{name}")
        for name in (
            "ACCELERATION_STRUCTURE_STORAGE_BIT_KHR",
            "ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR",
            "SHADER_BINDING_TABLE_BIT_KHR",
            "TRANSFORM_FEEDBACK_BUFFER_BIT_EXT",
        )
    )
)
_STAGE_BITS = {
    **{name: f"{name.upper()}_BIT_EXT" for name in ("task", "mesh")},
    **{
        name: f"{name.upper()}_BIT_KHR"
        for name in ("intersection", "any_hit", "closest_hit", "miss", "callable")
    },
    "ray_generation": "RAYGEN_BIT_KHR",
}
_HANDLE, _RECORD, _UNUSED = 32, 64, 0xFFFFFFFF
_OPENGL_LINES = 2  # Bresenham's
# The `vulkan` package has wrong numbers for these.
_RAYS, _NO_INDICES, _RAY_PIPELINE_INFO, _RAY_GROUP_INFO = 1000165000, 1000165000, 1000150015, 1000150016


class Outputs(NamedTuple):
    """What a run wrote, as floats. Anything that it did not write is zero."""

    picture: np.ndarray  # by layer, row and column
    results: np.ndarray
    numbers: np.ndarray
    captured: np.ndarray  # by buffer

    def differences(self, other, tolerance=1e-4):
        """Lists where each part first differs. The list is empty if the two agree."""
        found = []
        for name, ours, theirs in zip(self._fields, self, other, strict=True):
            is_near = np.isclose(ours, theirs, tolerance, tolerance) & (
                np.maximum(abs(ours), abs(theirs)) > 1e-30
            )
            if len(wrong := np.argwhere(~is_near & (ours.view("u4") != theirs.view("u4")))):
                at = tuple(wrong[0].tolist())
                found.append(f"{name}{list(at)} is {theirs[at]}, not {ours[at]}; {len(wrong)} differ")
        return found


@cache
def device():
    try:
        return Device()
    except OSError as error:
        pytest.skip(str(error))


def run(shaders, work, bindings=None):
    """Runs the shaders as one pipeline, and returns its `Outputs`.

    `bindings` moves resources, each to a set and a binding; those that it lacks are left out.
    Among ray shaders, misses and callables are numbered in order. Triangles have the first closest-hit and
    any-hit shaders, and boxes the last. A record has four floats, from 10 times its group's number.
    """
    stages = {each.stage for each in shaders}
    with _Pipeline(device()) as pipeline:
        layout, bind = pipeline.resources(work, bindings or {at: (0, at) for at in range(6)})
        infos = [pipeline.shader(each) for each in shaders]
        picture, captured = np.zeros((LAYERS, SIZE, SIZE, 4), "f4"), pipeline.memory(bytes(8 * WORDS))
        if "ray_generation" in stages:
            bind(_RAYS)
            pipeline.launch(shaders, infos, layout, work)
        elif "compute" in stages:
            bind(vk.VK_PIPELINE_BIND_POINT_COMPUTE)
            pipeline.compute(infos[0], layout, work)
        else:
            bind(vk.VK_PIPELINE_BIND_POINT_GRAPHICS)
            picture = pipeline.draw(infos, layout, work, "mesh" in stages, captured)
        pipeline.submit()
        floats = [np.frombuffer(each.content[:], "f4") for each in (*pipeline.written, captured)]
        return Outputs(picture.copy(), *floats[:2], floats[2].reshape(2, -1))


class _Pipeline(Run):
    def call(self, name, *arguments):
        """Calls a function of a Vulkan extension."""
        return vk.vkGetDeviceProcAddr(self.device.handle, f"vk{name}")(*arguments)

    def memory(self, data):
        return self.buffer(data, _ANY_USE)

    def address(self, buffer):
        return self._address("vkGetBufferDeviceAddress", vk.VkBufferDeviceAddressInfo(buffer=buffer.handle))

    def _address(self, function, request):
        """Calls a function that returns an address, which the wrappers of the `vulkan` package drop."""
        pointer = vk.lib.vkGetDeviceProcAddr(self.device.handle, function.encode())
        return vk.ffi.cast(f"PFN_{function}", pointer)(self.device.handle, vk.ffi.addressof(request))

    def shader(self, shader):
        bit = _STAGE_BITS.get(shader.stage, f"{shader.stage.upper()}_BIT")
        return vk.VkPipelineShaderStageCreateInfo(
            stage=getattr(vk, f"VK_SHADER_STAGE_{bit}"),
            module=self.create("ShaderModule", codeSize=len(shader.code), pCode=shader.code),
            pName=shader.entry_point,
        )

    # Resources

    def resources(self, work, bindings):
        handle, descriptors = self.device.handle, self._descriptors(work)
        placed = [(*place, *descriptors[at]) for at, place in bindings.items()]
        layouts = [
            self.create("DescriptorSetLayout", pBindings=[
                vk.VkDescriptorSetLayoutBinding(binding, kind, count, vk.VK_SHADER_STAGE_ALL)
                for set, binding, kind, count, _ in placed if set == number
            ] or None)
            for number in range(1 + max(each[0] for each in placed))
        ]  # fmt: skip
        sizes = [vk.VkDescriptorPoolSize(kind, count) for _, _, kind, count, _ in placed]
        pool = self.create("DescriptorPool", maxSets=len(layouts), pPoolSizes=sizes)
        sets = vk.vkAllocateDescriptorSets(
            handle, vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=layouts)
        )
        for set, binding, kind, count, content in placed:
            write = vk.VkWriteDescriptorSet(
                dstSet=sets[set], dstBinding=binding, descriptorCount=count, descriptorType=kind, **content
            )
            vk.vkUpdateDescriptorSets(handle, 1, [write], 0, None)
        layout = self.create("PipelineLayout", pSetLayouts=layouts)
        return layout, lambda point: vk.vkCmdBindDescriptorSets(
            self.commands, point, layout, 0, len(layouts), sets, 0, None
        )

    def _descriptors(self, work):
        def buffers(kind, *made):
            infos = [vk.VkDescriptorBufferInfo(each.handle, 0, len(each.content)) for each in made]
            return getattr(vk, f"VK_DESCRIPTOR_TYPE_{kind}_BUFFER"), len(made), {"pBufferInfo": infos}

        self.written = [self.memory(bytes(4 * WORDS)), self.memory(work.numbers)]
        scene, scene_address = _scene()
        addresses = struct.pack("<4Q", *map(self.address, self.written), scene_address, 0)
        sampler, textures = self.create("Sampler"), []
        for number in (10, 20, 30, 40):
            image = self.image(_COLOUR, (1, 1, 1, 1), vk.VK_IMAGE_USAGE_SAMPLED_BIT)
            self.upload(image, 0, np.full(4, number, "f4"))
            textures.append(vk.VkDescriptorImageInfo(sampler, image.view, GENERAL))
        scenes = vk.VkWriteDescriptorSetAccelerationStructureKHR(pAccelerationStructures=[scene])
        return {
            RESULTS: buffers("STORAGE", self.written[0]),
            NUMBERS: buffers("STORAGE", self.written[1]),
            SCENE: (vk.VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR, 1, {"pNext": scenes}),
            ADDRESSES: buffers("UNIFORM", self.memory(addresses)),
            BUFFERS: buffers("STORAGE", *(self.memory(np.full(4, n, "f4").tobytes()) for n in (1, 2, 3, 4))),
            TEXTURES: (vk.VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 4, {"pImageInfo": textures}),
        }

    def structure(self, level, geometries):
        """Builds an acceleration structure, and returns its handle and address.

        Each geometry is its kind, its bytes, its number of primitives and whether it is opaque.
        """
        described, counts = [self._geometry(*each) for each in geometries], [each[2] for each in geometries]
        kind = getattr(vk, f"VK_ACCELERATION_STRUCTURE_TYPE_{level}_LEVEL_KHR")
        info = vk.VkAccelerationStructureBuildGeometryInfoKHR(
            type=kind,
            flags=vk.VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DATA_ACCESS_KHR,
            geometryCount=len(described),
            pGeometries=described,
        )
        sizes, handle = vk.VkAccelerationStructureBuildSizesInfoKHR(), self.device.handle
        on_device = vk.VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR
        self.call(
            "GetAccelerationStructureBuildSizesKHR", handle, on_device, info, counts, vk.ffi.addressof(sizes)
        )
        storage = self.memory(bytes(sizes.accelerationStructureSize))
        request = vk.VkAccelerationStructureCreateInfoKHR(
            buffer=storage.handle, size=len(storage.content), type=kind
        )
        info.dstAccelerationStructure = made = self.call(
            "CreateAccelerationStructureKHR", handle, request, None
        )
        info.scratchData.deviceAddress = self.address(self.memory(bytes(sizes.buildScratchSize)))
        ranges = vk.ffi.new("VkAccelerationStructureBuildRangeInfoKHR[]", [(count,) for count in counts])
        pointers = vk.ffi.new("VkAccelerationStructureBuildRangeInfoKHR*[]", [ranges])
        self.call("CmdBuildAccelerationStructuresKHR", self.commands, 1, [info], pointers)
        self.barrier()
        request = vk.VkAccelerationStructureDeviceAddressInfoKHR(accelerationStructure=made)
        return made, self._address("vkGetAccelerationStructureDeviceAddressKHR", request)

    def _geometry(self, kind, data, count, is_opaque):
        fields = {
            "triangles": {
                "vertexFormat": vk.VK_FORMAT_R32G32B32_SFLOAT, "vertexStride": 12, "maxVertex": 3 * count - 1,
                "indexType": _NO_INDICES,
            },
            "aabbs": {"stride": 24},
            "instances": {},
        }[kind]  # fmt: skip
        where = vk.VkDeviceOrHostAddressConstKHR(deviceAddress=self.address(self.memory(data)))
        fields["vertexData" if kind == "triangles" else "data"] = where
        content = getattr(vk, f"VkAccelerationStructureGeometry{kind.title()}DataKHR")(**fields)
        return vk.VkAccelerationStructureGeometryKHR(
            geometryType=getattr(vk, f"VK_GEOMETRY_TYPE_{kind.upper()}_KHR"),
            geometry=vk.VkAccelerationStructureGeometryDataKHR(**{kind: content}),
            flags=vk.VK_GEOMETRY_OPAQUE_BIT_KHR
            if is_opaque
            else vk.VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR,
        )

    # Work

    def compute(self, stage, layout, work):
        info = vk.VkComputePipelineCreateInfo(stage=stage, layout=layout)
        made = vk.vkCreateComputePipelines(self.device.handle, None, 1, [info], None)
        self.use(vk.VK_PIPELINE_BIND_POINT_COMPUTE, made[0])
        vk.vkCmdDispatch(self.commands, *work.groups)

    def launch(self, shaders, stages, layout, work):
        def indices(stage):
            return [at for at, each in enumerate(shaders) if each.stage == stage]

        def group(kind=0, general=_UNUSED, closest=_UNUSED, any=_UNUSED, intersection=_UNUSED):
            return vk.VkRayTracingShaderGroupCreateInfoKHR(
                type=kind, generalShader=general, closestHitShader=closest, anyHitShader=any,
                intersectionShader=intersection, sType=_RAY_GROUP_INFO,
            )  # fmt: skip

        closest, any, boxes = (
            indices(each) or [_UNUSED] for each in ("closest_hit", "any_hit", "intersection")
        )
        tables = [
            [group(general=at) for at in indices(each)] for each in ("ray_generation", "miss", "callable")
        ]
        of_boxes = group(2, _UNUSED, closest[-1], any[-1], boxes[0]) if indices("intersection") else group(1)
        tables.insert(2, [group(1, _UNUSED, closest[0], any[0]), of_boxes])
        groups, handle = [each for table in tables for each in table], self.device.handle
        info = vk.VkRayTracingPipelineCreateInfoKHR(
            stageCount=len(stages), pStages=stages, groupCount=len(groups), pGroups=groups,
            maxPipelineRayRecursionDepth=2, layout=layout, sType=_RAY_PIPELINE_INFO,
        )  # fmt: skip
        made = self.call("CreateRayTracingPipelinesKHR", handle, None, None, 1, [info], None)[0]
        self.use(_RAYS, made)
        handles = vk.ffi.new("char[]", _HANDLE * len(groups))
        self.call("GetRayTracingShaderGroupHandlesKHR", handle, made, 0, len(groups), len(handles), handles)
        records = b"".join(
            vk.ffi.buffer(handles)[_HANDLE * at : _HANDLE * (at + 1)]
            + struct.pack("<4f16x", *range(10 * at, 10 * at + 4))
            for at in range(len(groups))
        )
        start, regions = self.address(self.memory(records)), []
        for table in tables:
            regions.append(vk.VkStridedDeviceAddressRegionKHR(start, _RECORD, _RECORD * len(table)))
            start += _RECORD * len(table)
        self.call("CmdTraceRaysKHR", self.commands, *regions, *work.groups)

    def draw(self, stages, layout, work, is_mesh, captured):
        image = self.image(
            _COLOUR, (LAYERS, 1, SIZE, SIZE), vk.VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, "2D_ARRAY"
        )
        self.upload(image, 0, np.zeros((LAYERS, SIZE, SIZE, 4), "f4"))
        area = vk.VkRect2D(vk.VkOffset2D(0, 0), vk.VkExtent2D(SIZE, SIZE))
        rendering = vk.VkRenderingInfo(
            renderArea=area, layerCount=LAYERS, viewMask=work.views,
            pColorAttachments=[vk.VkRenderingAttachmentInfo(imageView=image.view, imageLayout=GENERAL)],
            pStencilAttachment=self._stencil() if work.tests_stencil else None,
        )  # fmt: skip
        self.use(vk.VK_PIPELINE_BIND_POINT_GRAPHICS, self._graphics_pipeline(stages, layout, work, area))
        vk.vkCmdBeginRendering(self.commands, rendering)
        if work.captures:
            halves = [captured.handle] * 2, [0, 4 * WORDS], [4 * WORDS] * 2
            self.call("CmdBindTransformFeedbackBuffersEXT", self.commands, 0, 2, *halves)
            self.call("CmdBeginTransformFeedbackEXT", self.commands, 0, 0, None, None)
        if is_mesh:
            self.call("CmdDrawMeshTasksEXT", self.commands, *work.groups)
        else:
            vk.vkCmdDraw(self.commands, work.vertices, 1, 0, 0)
        if work.captures:
            self.call("CmdEndTransformFeedbackEXT", self.commands, 0, 0, None, None)
        vk.vkCmdEndRendering(self.commands)
        self.barrier()
        return self.download(image)[:, 0]

    def _stencil(self):
        image = self.create(
            "Image", imageType=vk.VK_IMAGE_TYPE_2D, format=vk.VK_FORMAT_S8_UINT, mipLevels=1, samples=1,
            extent=vk.VkExtent3D(SIZE, SIZE, 1), arrayLayers=LAYERS,
            usage=vk.VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
        )  # fmt: skip
        self._bind_image_memory(image, is_sparse=False)
        whole = vk.VkImageSubresourceRange(vk.VK_IMAGE_ASPECT_STENCIL_BIT, 0, 1, 0, LAYERS)
        self.barrier(vk.VkImageMemoryBarrier(newLayout=GENERAL, image=image, subresourceRange=whole))
        view = self.create(
            "ImageView", image=image, viewType=vk.VK_IMAGE_VIEW_TYPE_2D_ARRAY, format=vk.VK_FORMAT_S8_UINT,
            subresourceRange=whole,
        )  # fmt: skip
        return vk.VkRenderingAttachmentInfo(
            imageView=view, imageLayout=GENERAL, loadOp=vk.VK_ATTACHMENT_LOAD_OP_CLEAR,
            clearValue=vk.VkClearValue(depthStencil=vk.VkClearDepthStencilValue(0, STENCIL)),
        )  # fmt: skip

    def _graphics_pipeline(self, stages, layout, work, area):
        top, height = (SIZE, -SIZE) if work.flipped else (0, SIZE)
        topology = "patch_list" if work.patch_size else work.topology
        one, equal = (
            vk.VK_BLEND_FACTOR_ONE,
            vk.VkStencilOpState(compareOp=vk.VK_COMPARE_OP_EQUAL, compareMask=255),
        )
        info = vk.VkGraphicsPipelineCreateInfo(
            pNext=vk.VkPipelineRenderingCreateInfo(
                viewMask=work.views,
                pColorAttachmentFormats=[vulkan_format(_COLOUR)],
                stencilAttachmentFormat=vk.VK_FORMAT_S8_UINT * work.tests_stencil,
            ),
            pStages=stages,
            pVertexInputState=vk.VkPipelineVertexInputStateCreateInfo(),
            pInputAssemblyState=vk.VkPipelineInputAssemblyStateCreateInfo(
                topology=getattr(vk, f"VK_PRIMITIVE_TOPOLOGY_{topology.upper()}")
            ),
            pTessellationState=vk.VkPipelineTessellationStateCreateInfo(patchControlPoints=work.patch_size),
            pViewportState=vk.VkPipelineViewportStateCreateInfo(
                pViewports=[vk.VkViewport(0, top, width, height, 0, 1) for width in (SIZE, SIZE // 2)],
                pScissors=[area] * 2,
            ),
            pRasterizationState=vk.VkPipelineRasterizationStateCreateInfo(
                pNext=vk.VkPipelineRasterizationLineStateCreateInfoEXT(lineRasterizationMode=_OPENGL_LINES),
                cullMode=vk.VK_CULL_MODE_BACK_BIT * work.culls,
                lineWidth=1.0,
            ),
            pMultisampleState=vk.VkPipelineMultisampleStateCreateInfo(rasterizationSamples=1),
            pDepthStencilState=vk.VkPipelineDepthStencilStateCreateInfo(
                stencilTestEnable=work.tests_stencil, front=equal, back=equal
            ),
            pColorBlendState=vk.VkPipelineColorBlendStateCreateInfo(
                pAttachments=[vk.VkPipelineColorBlendAttachmentState(True, one, one, 0, one, one, 0, 0xF)]
            ),
            layout=layout,
        )
        return vk.vkCreateGraphicsPipelines(self.device.handle, None, 1, [info], None)[0]


@cache
def _scene():
    """Builds the scene, and returns its handle and address.

    It is meant for rays along z from 0, with x and y between -1 and 1.
    Instances 0 and 1 are of two opaque triangles, which face opposite ways, and two nearer ones that are not
    opaque. Instance 2 is of an opaque box and two others. Their masks are 1, 2 and 4, their custom indices
    11, 22 and 33, and their hit groups 0, 0 and 1.
    """

    def floats(*numbers):
        return np.array(numbers, "f4").tobytes()

    pipeline = _Pipeline(device())
    far = floats(-1, -1, 4, 0.3, -1, 4, -1, 0.9, 5, 1, 1, 6, 1, -0.7, 6, -0.2, 1, 5)
    near = floats(-1, -0.6, 2, 0.8, -0.9, 2.5, 0.1, 0.4, 2, -0.9, 0.1, 3, -0.4, 1, 3, 0.9, 0.2, 3.5)
    triangles = pipeline.structure("BOTTOM", [("triangles", far, 2, True), ("triangles", near, 2, False)])[1]
    solid, others = (
        floats(0.5, -1, 1, 1, -0.5, 1.5),
        floats(-1, -1, 1, -0.3, 0, 1.5, -0.2, 0.3, 1, 0.7, 1, 1.8),
    )
    boxes = pipeline.structure("BOTTOM", [("aabbs", solid, 1, True), ("aabbs", others, 2, False)])[1]
    instances = b"".join(
        floats(*transform) + struct.pack("<2IQ", 11 * (at + 1) | 1 << at + 24, at // 2, address)
        for at, (transform, address) in enumerate([
            ((1, 0, 0, 0.02, 0, 1, 0, 0.01, 0, 0, 1, 0), triangles),
            ((0, -0.9, 0, 0.1, 0.8, 0.1, 0, 0.2, 0, 0.05, 1.5, 0.3), triangles),
            ((0.9, 0.1, 0, 0.03, 0, 0.95, 0, -0.02, 0, 0, 1, 0.25), boxes),
        ])
    )  # fmt: skip
    made = pipeline.structure("TOP", [("instances", instances, 3, False)])
    pipeline.submit()
    return made
