"""Draws a pack's vertex and fragment shader whose only resources are buffers in set 0, given by name.

Each function returns rows of RGB bytes, with Direct3D's clip space, in which y is up. On Vulkan that takes a
viewport of negative height, which `is_upward=False` leaves out. `is_clockwise` gives the front face.
"""

import struct
from functools import cache
from types import SimpleNamespace

import vulkan as vk

from shadercc.verify.formats import named_format
from shadercc.verify.runners.vulkan.device import Device as VulkanDevice
from shadercc.verify.runners.vulkan.run import GENERAL, Run, vulkan_format
from shadercc.verify.runners.webgpu import textures
from shadercc.verify.runners.webgpu.device import Device as WebGpuDevice
from shadercc.verify.runners.webgpu.device import colour_attachment

_FORMAT = named_format("Rgba8")
_DESCRIPTORS = {
    "uniform_buffer": vk.VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    "storage_buffer": vk.VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
}
_vulkan_device, _webgpu_device = cache(VulkanDevice), cache(WebGpuDevice)


def _bound(shaders, buffers, size):
    """Returns the kind and the bytes of each binding. The draw's first vertex and first instance are 0."""
    resources = (each for shader in shaders for each in shader.reflection["resources"])
    bound = {
        slot["binding"]: (slot["kind"], buffers[each["name"]]) for each in resources for slot in each["slots"]
    }
    for value in (each for shader in shaders for each in shader.reflection["host_values"]):
        _, data = bound.setdefault(value["binding"], ("uniform_buffer", bytearray(64)))
        if value["supplies"] == "framebuffer_height":
            struct.pack_into("f", data, value["offset"], size)
    return bound


def on_webgpu(shaders, buffers, vertices, instances, size, is_clockwise=False):
    device = _webgpu_device()
    vertex, fragment = (device.stage(bytes(e.code).decode(), e.reflection["entry_point"]) for e in shaders)
    pipeline = device.handle.create_render_pipeline(
        layout="auto",
        vertex=vertex,
        fragment={**fragment, "targets": [{"format": "rgba8unorm"}]},
        primitive={"front_face": "cw" if is_clockwise else "ccw"},
    )
    resources = {
        binding: device.buffer(bytes(data)) for binding, (_, data) in _bound(shaders, buffers, size).items()
    }
    group = device.group(pipeline.get_bind_group_layout(0), resources)
    image = textures.blank(device, "rgba8unorm", (size, size))
    with device.drawing(pipeline, [group], [colour_attachment(image.create_view())], None) as commands:
        commands.draw(vertices, instances)
    return textures.download(device, image, "u1", 4)[0, ..., :3]


def on_vulkan(shaders, buffers, vertices, instances, size, is_clockwise=False, is_upward=True):
    with Run(_vulkan_device()) as run:
        for feature in (each for shader in shaders for each in shader.reflection["vulkan_features"]):
            run.device.require(feature)
        image = run.image(_FORMAT, (1, 1, size, size), vk.VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT)
        area = vk.VkRect2D(vk.VkOffset2D(0, 0), vk.VkExtent2D(size, size))
        layout, render_pass = _bind_buffers(run, _bound(shaders, buffers, size)), _render_pass(run)
        pipeline = _pipeline(run, shaders, layout, render_pass, area, is_clockwise, is_upward)
        run.use(vk.VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline)
        framebuffer = run.create(
            "Framebuffer",
            renderPass=render_pass,
            pAttachments=[image.view],
            width=size,
            height=size,
            layers=1,
        )
        begin = vk.VkRenderPassBeginInfo(
            renderPass=render_pass, framebuffer=framebuffer, renderArea=area, pClearValues=[vk.VkClearValue()]
        )
        vk.vkCmdBeginRenderPass(run.commands, begin, vk.VK_SUBPASS_CONTENTS_INLINE)
        vk.vkCmdDraw(run.commands, vertices, instances, 0, 0)
        vk.vkCmdEndRenderPass(run.commands)
        run.barrier()
        texels = run.download(image)
        run.submit()
        return texels[0, 0, ..., :3].copy()


def _bind_buffers(run, bound):
    """Binds the buffers as set 0, and returns the pipeline layout."""
    bindings = [
        vk.VkDescriptorSetLayoutBinding(binding, _DESCRIPTORS[kind], 1, vk.VK_SHADER_STAGE_ALL)
        for binding, (kind, _) in bound.items()
    ]
    set_layout = run.create("DescriptorSetLayout", pBindings=bindings)
    sizes = [vk.VkDescriptorPoolSize(each, len(bound)) for each in _DESCRIPTORS.values()]
    pool = run.create("DescriptorPool", maxSets=1, pPoolSizes=sizes)
    request = vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=[set_layout])
    sets = vk.vkAllocateDescriptorSets(run.device.handle, request)
    for binding, (kind, data) in bound.items():
        write = vk.VkWriteDescriptorSet(
            dstSet=sets[0], dstBinding=binding, descriptorCount=1, descriptorType=_DESCRIPTORS[kind],
            pBufferInfo=[vk.VkDescriptorBufferInfo(run.buffer(data).handle, 0, len(data))],
        )  # fmt: skip
        vk.vkUpdateDescriptorSets(run.device.handle, 1, [write], 0, None)
    layout = run.create("PipelineLayout", pSetLayouts=[set_layout])
    vk.vkCmdBindDescriptorSets(run.commands, vk.VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 1, sets, 0, None)
    return layout


def _render_pass(run):
    attachment = vk.VkAttachmentDescription(
        format=vulkan_format(_FORMAT), samples=1, loadOp=vk.VK_ATTACHMENT_LOAD_OP_CLEAR,
        initialLayout=GENERAL, finalLayout=GENERAL,
    )  # fmt: skip
    subpass = vk.VkSubpassDescription(pColorAttachments=[vk.VkAttachmentReference(0, GENERAL)])
    return run.create("RenderPass", pAttachments=[attachment], pSubpasses=[subpass])


def _pipeline(run, shaders, layout, render_pass, area, is_clockwise, is_upward):
    width, height = area.extent.width, area.extent.height
    viewport = vk.VkViewport(0, height * is_upward, width, -height if is_upward else height, 0, 1)
    front = vk.VK_FRONT_FACE_CLOCKWISE if is_clockwise else vk.VK_FRONT_FACE_COUNTER_CLOCKWISE
    results = [
        SimpleNamespace(code=bytes(each.code), reflection=SimpleNamespace(**each.reflection))
        for each in shaders
    ]
    stages = [run.stage(each) for each in results]  # these own the memory of their names
    info = vk.VkGraphicsPipelineCreateInfo(
        pStages=stages,
        pVertexInputState=vk.VkPipelineVertexInputStateCreateInfo(),
        pInputAssemblyState=vk.VkPipelineInputAssemblyStateCreateInfo(
            topology=vk.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
        ),
        pViewportState=vk.VkPipelineViewportStateCreateInfo(pViewports=[viewport], pScissors=[area]),
        pRasterizationState=vk.VkPipelineRasterizationStateCreateInfo(frontFace=front, lineWidth=1.0),
        pMultisampleState=vk.VkPipelineMultisampleStateCreateInfo(rasterizationSamples=1),
        pColorBlendState=vk.VkPipelineColorBlendStateCreateInfo(
            pAttachments=[vk.VkPipelineColorBlendAttachmentState(colorWriteMask=0xF)]
        ),
        layout=layout,
        renderPass=render_pass,
    )
    return vk.vkCreateGraphicsPipelines(run.device.handle, None, 1, [info], None)[0]
