"""Draws a frame, in the form of examples/renderer/web/scene.js, on Vulkan, with untranslated SPIR-V."""

import json
from types import SimpleNamespace

import numpy as np
import vulkan as vk

from shadercc.verify.formats import DEPTH, Format, named_format
from shadercc.verify.runners.vulkan.device import Device
from shadercc.verify.runners.vulkan.run import GENERAL, Run, vulkan_format

_FORMATS = {
    "rgba8unorm": named_format("Rgba8"),
    "rgba8unorm-srgb": Format("Rgba8", 4, "u1", "SRGB"),
    "rgba16float": named_format("Rgba16f"),
    "r32float": named_format("R32f"),
    "depth32float": DEPTH,
}
_DESCRIPTORS = {
    "uniform_buffer": vk.VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    "storage_buffer": vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    "combined_texture": vk.VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
    "texture": vk.VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
    "storage_image": vk.VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
    "sampler": vk.VK_DESCRIPTOR_TYPE_SAMPLER,
}
_ALL_STAGES = vk.VK_SHADER_STAGE_ALL
_PUSH_CONSTANT_BYTES = 128


def render(pack, target, frame):
    """Draws the frame with the shaders of a pack, and returns rows of RGB bytes."""
    with Run(Device()) as run:
        player = _Player(run, pack, target, frame["assets"])
        for each in frame["passes"]:
            run.barrier()
            (player.draw_pass if "draws" in each else player.compute_pass)(each)
        run.barrier()
        texels = run.download(player.images["screen"])
        run.submit()
        return texels[0, 0, ..., :3].copy()


def _dotted(reflection):
    return json.loads(json.dumps(reflection), object_hook=lambda fields: SimpleNamespace(**fields))


def _write(data, members, values, start=0):
    for member in members:
        value, offset = values[member.name], start + member.offset
        elements = value if member.type.array else [value]
        for index, element in enumerate(elements):
            at = offset + index * sum(member.array_strides)
            if member.members:
                _write(data, member.members, element, at)
                continue
            for number, column in enumerate(np.array(element, member.type.scalar, ndmin=2)):
                first = at + number * (member.matrix_stride or 0)
                data[first : first + column.nbytes] = column.tobytes()


def _block_bytes(block, values):
    data = bytearray(block.size)
    _write(data, block.members, values)
    return bytes(data)


def _attribute_format(type):
    numeric = {"float32": ("f4", "SFLOAT"), "uint32": ("u4", "UINT")}[type.scalar]
    return vulkan_format(Format("", type.components, *numeric))


class _Player:
    def __init__(self, run, pack, target, assets):
        self._run, self._pack, self._target, self._assets = run, pack, target, assets
        textures = {**assets["textures"], "screen": {"format": "rgba8unorm", "size": assets["size"]}}
        self._samples = {name: each.get("samples", 1) for name, each in textures.items()}
        self.images = {name: self._image(**each) for name, each in textures.items()}
        self._samplers = {name: self._sampler(**each) for name, each in assets["samplers"].items()}
        self._storage = {}
        sizes = [vk.VkDescriptorPoolSize(kind, 1000) for kind in _DESCRIPTORS.values()]
        self._pool = run.create("DescriptorPool", maxSets=1000, pPoolSizes=sizes)

    def _image(self, format, size, levels=(), samples=1, is_storage=False):
        is_depth = _FORMATS[format] == DEPTH
        usage = vk.VK_IMAGE_USAGE_SAMPLED_BIT | (
            vk.VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
            if is_depth
            else vk.VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
        )
        usage |= vk.VK_IMAGE_USAGE_STORAGE_BIT * is_storage
        shape = (1, 1, *size[::-1])
        image = self._run.image(_FORMATS[format], shape, usage, levels=len(levels) or 1, samples=samples)
        for level, texels in enumerate(levels):
            self._run.upload(image, level, np.array(texels, _FORMATS[format].dtype))
        return image

    def _sampler(self, repeats=False, compares=False):
        address = vk.VK_SAMPLER_ADDRESS_MODE_REPEAT if repeats else vk.VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE
        return self._run.create(
            "Sampler", magFilter=vk.VK_FILTER_LINEAR, minFilter=vk.VK_FILTER_LINEAR,
            mipmapMode=vk.VK_SAMPLER_MIPMAP_MODE_LINEAR, maxLod=16.0, addressModeU=address,
            addressModeV=address, compareEnable=compares, compareOp=vk.VK_COMPARE_OP_LESS_OR_EQUAL,
        )  # fmt: skip

    def _program(self, name, stages, variant):
        found = [self._pack.find(name, stage, variant, self._target) for stage in stages]
        shaders = [
            SimpleNamespace(code=bytes(each.code), reflection=_dotted(each.reflection)) for each in found
        ]
        used = [each for shader in shaders for each in shader.reflection.resources if each.used]
        resources = {(each.set, each.binding): each for each in used if each.kind != "push_constants"}
        sets = [
            [each for each in resources.values() if each.set == number]
            for number in range(1 + max(each.set for each in resources.values()))
        ]
        layouts = [self._set_layout(each) for each in sets]
        pushed = [vk.VkPushConstantRange(_ALL_STAGES, 0, _PUSH_CONSTANT_BYTES)]
        return SimpleNamespace(
            stages=[self._run.stage(shader) for shader in shaders],
            first=shaders[0].reflection,
            inputs=[each for each in shaders[0].reflection.inputs if not each.builtin],
            sets=list(zip(sets, layouts, strict=True)),
            push_constants=[each for each in used if each.kind == "push_constants"],
            layout=self._run.create("PipelineLayout", pSetLayouts=layouts, pPushConstantRanges=pushed),
        )

    def _set_layout(self, resources):
        bindings = [
            vk.VkDescriptorSetLayoutBinding(each.binding, _DESCRIPTORS[each.kind], 1, _ALL_STAGES)
            for each in resources
        ]
        return self._run.create("DescriptorSetLayout", pBindings=bindings or None)

    def _descriptor(self, resource, value):
        if resource.kind == "uniform_buffer":
            buffer = self._run.buffer(_block_bytes(resource.block, value))
        elif isinstance(value, bytes):
            buffer = self._run.buffer(value)
        elif resource.kind == "storage_buffer":
            name, stride = value["buffer"], resource.block.members[-1].array_strides[0]
            if name not in self._storage:
                self._storage[name] = self._run.buffer(bytes(stride * self._assets["buffers"][name]["count"]))
            buffer = self._storage[name]
        else:
            view = self.images[value["texture"]].view if "texture" in value else None
            sampler = self._samplers.get(value.get("sampler"))
            return {"pImageInfo": [vk.VkDescriptorImageInfo(sampler, view, GENERAL)]}
        return {"pBufferInfo": [vk.VkDescriptorBufferInfo(buffer.handle, 0, len(buffer.content))]}

    def _bind(self, point, pipeline, program, values):
        device, commands = self._run.device.handle, self._run.commands
        vk.vkCmdBindPipeline(commands, point, pipeline)
        for number, (resources, layout) in enumerate(program.sets):
            request = vk.VkDescriptorSetAllocateInfo(descriptorPool=self._pool, pSetLayouts=[layout])
            sets = vk.vkAllocateDescriptorSets(device, request)
            for each in resources:
                write = vk.VkWriteDescriptorSet(
                    dstSet=sets[0], dstBinding=each.binding, descriptorCount=1,
                    descriptorType=_DESCRIPTORS[each.kind], **self._descriptor(each, values[each.name]),
                )  # fmt: skip
                vk.vkUpdateDescriptorSets(device, 1, [write], 0, None)
            vk.vkCmdBindDescriptorSets(commands, point, program.layout, number, 1, sets, 0, None)
        for each in program.push_constants:
            data = _block_bytes(each.block, values[each.name])
            vk.vkCmdPushConstants(
                commands, program.layout, _ALL_STAGES, 0, len(data), vk.ffi.from_buffer(data)
            )

    def _owned(self, create, info):
        pipeline = create(self._run.device.handle, None, 1, [info], None)[0]
        self._run.callback(vk.vkDestroyPipeline, self._run.device.handle, pipeline, None)
        return pipeline

    def compute_pass(self, work):
        program = self._program(**work["program"])
        info = vk.VkComputePipelineCreateInfo(stage=program.stages[0], layout=program.layout)
        pipeline = self._owned(vk.vkCreateComputePipelines, info)
        self._bind(vk.VK_PIPELINE_BIND_POINT_COMPUTE, pipeline, program, work["bindings"])
        width, height, _ = program.first.workgroup_size
        groups = -(-work["invocations"] // width), -(-work.get("rows", 1) // height)
        vk.vkCmdDispatch(self._run.commands, *groups, 1)

    def _render_pass(self, work, roles):
        descriptions = [
            vk.VkAttachmentDescription(
                format=vulkan_format(self.images[work[role]].format),
                samples=self._samples[work[role]],
                loadOp=vk.VK_ATTACHMENT_LOAD_OP_LOAD
                if role == "color" and work.get("keepsColor")
                else vk.VK_ATTACHMENT_LOAD_OP_CLEAR,
                initialLayout=GENERAL,
                finalLayout=GENERAL,
            )
            for role in roles
        ]
        references = {role: [vk.VkAttachmentReference(at, GENERAL)] for at, role in enumerate(roles)}
        subpass = vk.VkSubpassDescription(
            pColorAttachments=references.get("color"),
            pResolveAttachments=references.get("resolve"),
            pDepthStencilAttachment=references.get("depth"),
        )
        return self._run.create("RenderPass", pAttachments=descriptions, pSubpasses=[subpass])

    def _graphics_pipeline(self, program, draw, work, render_pass, area):
        inputs = list(enumerate(program.inputs))
        strides = [vk.VkVertexInputBindingDescription(at, 4 * each.type.components) for at, each in inputs]
        attributes = [
            vk.VkVertexInputAttributeDescription(each.location, at, _attribute_format(each.type))
            for at, each in inputs
        ]
        one = vk.VK_BLEND_FACTOR_ONE
        blend = vk.VkPipelineColorBlendAttachmentState(draw.get("adds", False), one, one, 0, one, one, 0, 0xF)
        viewport = vk.VkViewport(0, 0, area.extent.width, area.extent.height, 0, 1)
        info = vk.VkGraphicsPipelineCreateInfo(
            pStages=program.stages,
            pVertexInputState=vk.VkPipelineVertexInputStateCreateInfo(
                pVertexBindingDescriptions=strides or None, pVertexAttributeDescriptions=attributes or None
            ),
            pInputAssemblyState=vk.VkPipelineInputAssemblyStateCreateInfo(
                topology=vk.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
            ),
            pViewportState=vk.VkPipelineViewportStateCreateInfo(pViewports=[viewport], pScissors=[area]),
            pRasterizationState=vk.VkPipelineRasterizationStateCreateInfo(
                cullMode=vk.VK_CULL_MODE_BACK_BIT if "mesh" in draw else vk.VK_CULL_MODE_NONE, lineWidth=1.0
            ),
            pMultisampleState=vk.VkPipelineMultisampleStateCreateInfo(
                rasterizationSamples=self._samples[work.get("color") or work["depth"]]
            ),
            pDepthStencilState=vk.VkPipelineDepthStencilStateCreateInfo(
                depthTestEnable=True,
                depthWriteEnable="mesh" in draw,
                depthCompareOp=vk.VK_COMPARE_OP_LESS_OR_EQUAL,
            ),
            pColorBlendState=vk.VkPipelineColorBlendStateCreateInfo(
                pAttachments=[blend] if "color" in work else None
            ),
            layout=program.layout,
            renderPass=render_pass,
        )
        return self._owned(vk.vkCreateGraphicsPipelines, info)

    def draw_pass(self, work):
        run, roles = self._run, [role for role in ("color", "depth", "resolve") if role in work]
        render_pass, images = self._render_pass(work, roles), [self.images[work[role]] for role in roles]
        height, width = images[0].shape[2:]
        area = vk.VkRect2D(vk.VkOffset2D(0, 0), vk.VkExtent2D(width, height))
        framebuffer = run.create(
            "Framebuffer", renderPass=render_pass, pAttachments=[each.view for each in images],
            width=width, height=height, layers=1,
        )  # fmt: skip
        clears = [
            vk.VkClearValue(depthStencil=vk.VkClearDepthStencilValue(role == "depth")) for role in roles
        ]
        begin = vk.VkRenderPassBeginInfo(
            renderPass=render_pass, framebuffer=framebuffer, renderArea=area, pClearValues=clears
        )
        vk.vkCmdBeginRenderPass(run.commands, begin, vk.VK_SUBPASS_CONTENTS_INLINE)
        pipelines = {}
        for draw in work["draws"]:
            key = json.dumps(draw["program"])
            if key not in pipelines:
                program = self._program(**draw["program"])
                pipelines[key] = self._graphics_pipeline(program, draw, work, render_pass, area), program
            self._draw(draw, *pipelines[key])
        vk.vkCmdEndRenderPass(run.commands)

    def _draw(self, draw, pipeline, program):
        run = self._run
        self._bind(vk.VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline, program, draw["bindings"])
        if "mesh" not in draw:
            vk.vkCmdDraw(run.commands, draw["vertices"], draw.get("instances", 1), 0, 0)
            return
        mesh = self._assets["meshes"][draw["mesh"]]
        for at, each in enumerate(program.inputs):
            buffer = run.buffer(np.array(mesh["attributes"][each.name], each.type.scalar).tobytes())
            vk.vkCmdBindVertexBuffers(run.commands, at, 1, [buffer.handle], [0])
        indices = run.buffer(np.array(mesh["indices"], "u4").tobytes())
        vk.vkCmdBindIndexBuffer(run.commands, indices.handle, 0, vk.VK_INDEX_TYPE_UINT32)
        vk.vkCmdDrawIndexed(run.commands, len(mesh["indices"]), draw.get("instances", 1), 0, 0, 0)
