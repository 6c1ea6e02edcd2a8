"""A render pass and a graphics pipeline, for one draw."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import vulkan as vk

from shadercc.targets.options import GlslOptions, Options, TextOptions
from shadercc.verify.failures import CannotRun
from shadercc.verify.formats import DEPTH
from shadercc.verify.runners.vulkan.run import GENERAL, Image, Run, vulkan_format
from shadercc.verify.scenario import (
    CLEAR_COLOUR,
    CLEAR_DEPTH,
    FIRST_INSTANCE,
    FIRST_VERTEX,
    SAMPLES,
    VERTEX_COUNT,
    Array,
    Scenario,
)

_TOPOLOGIES = {
    "points": vk.VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
    "lines": vk.VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
    "lines_adjacency": vk.VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY,
    "triangles": vk.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
    "triangles_adjacency": vk.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY,
    "patches": vk.VK_PRIMITIVE_TOPOLOGY_PATCH_LIST,
}
_ATTRIBUTE_FORMATS = {
    "f": vk.VK_FORMAT_R32G32B32A32_SFLOAT,
    "i": vk.VK_FORMAT_R32G32B32A32_SINT,
    "u": vk.VK_FORMAT_R32G32B32A32_UINT,
}


class Drawing:
    def __init__(self, run: Run, scenario: Scenario, subpass_inputs: Mapping[int, Image]) -> None:
        self._run = run
        self._scenario = scenario
        self._size = size = scenario.size
        self._shape = (1, 1, size, size)
        self._area = vk.VkRect2D(vk.VkOffset2D(0, 0), vk.VkExtent2D(size, size))
        self._samples = 1 if scenario.only_sample is None else SAMPLES
        self._colours = {
            location: run.image(
                format, self._shape, vk.VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, samples=self._samples
            )
            for location, format in scenario.colours.items()
        }
        self._depth = run.image(
            DEPTH, self._shape, vk.VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, samples=self._samples
        )
        self._attachments = [self._depth, *self._colours.values(), *subpass_inputs.values()]
        self._pass = self._render_pass(subpass_inputs)
        self._query = run.create("QueryPool", queryType=vk.VK_QUERY_TYPE_OCCLUSION, queryCount=1)

    def _render_pass(self, subpass_inputs: Mapping[int, Image]) -> Any:
        def references(images: Mapping[int, Image]) -> list[Any]:
            numbers = {at: self._attachments.index(image) for at, image in images.items()}
            return [
                vk.VkAttachmentReference(numbers.get(at, 0xFFFFFFFF), GENERAL)
                for at in range(max(numbers, default=-1) + 1)
            ]

        descriptions = [
            vk.VkAttachmentDescription(
                format=vulkan_format(image.format),
                samples=self._samples if at <= len(self._colours) else 1,
                loadOp=vk.VK_ATTACHMENT_LOAD_OP_CLEAR
                if at <= len(self._colours)
                else vk.VK_ATTACHMENT_LOAD_OP_LOAD,
                initialLayout=GENERAL,
                finalLayout=GENERAL,
            )
            for at, image in enumerate(self._attachments)
        ]
        subpass = vk.VkSubpassDescription(
            pInputAttachments=references(subpass_inputs) or None,
            pColorAttachments=references(self._colours) or None,
            pDepthStencilAttachment=[vk.VkAttachmentReference(0, GENERAL)],
        )
        return self._run.create("RenderPass", pAttachments=descriptions, pSubpasses=[subpass])

    def pipeline(self, stages: list[Any], layout: Any, options: Options, shades_samples: bool) -> Any:
        """Creates the graphics pipeline. Its viewport undoes `flip_y`."""
        scenario, is_points = self._scenario, self._scenario.stage == "vertex"
        attributes = list(enumerate(scenario.attributes.items()))
        blends = [vk.VkPipelineColorBlendAttachmentState(colorWriteMask=0xF)] * (
            max(self._colours, default=-1) + 1
        )
        flipped = scenario.flips_viewport or (isinstance(options, TextOptions) and options.flip_y)
        if isinstance(options, GlslOptions) and options.remap_depth and not is_points:
            raise CannotRun("Vulkan cannot draw with OpenGL's depth range")
        (x, y), size, patch_size = scenario.shift, self._size, scenario.draw.patch_size
        viewport = vk.VkViewport(x, y + size * flipped, size, -size if flipped else size, 0, 1)
        info = vk.VkGraphicsPipelineCreateInfo(
            pStages=stages,
            pVertexInputState=vk.VkPipelineVertexInputStateCreateInfo(
                pVertexBindingDescriptions=[
                    vk.VkVertexInputBindingDescription(at, 16) for at, _ in attributes
                ]
                or None,
                pVertexAttributeDescriptions=[
                    vk.VkVertexInputAttributeDescription(location, at, _ATTRIBUTE_FORMATS[values.dtype.kind])
                    for at, (location, values) in attributes
                ]
                or None,
            ),
            pInputAssemblyState=vk.VkPipelineInputAssemblyStateCreateInfo(
                topology=_TOPOLOGIES["points" if is_points else scenario.draw.topology]
            ),
            pTessellationState=vk.VkPipelineTessellationStateCreateInfo(patchControlPoints=patch_size)
            if patch_size
            else None,
            pViewportState=vk.VkPipelineViewportStateCreateInfo(
                pViewports=[viewport], pScissors=[self._area]
            ),
            pRasterizationState=vk.VkPipelineRasterizationStateCreateInfo(
                rasterizerDiscardEnable=is_points,
                lineWidth=1.0,
                frontFace=vk.VK_FRONT_FACE_CLOCKWISE
                if scenario.swaps_front_face
                else vk.VK_FRONT_FACE_COUNTER_CLOCKWISE,
            ),
            pMultisampleState=vk.VkPipelineMultisampleStateCreateInfo(
                rasterizationSamples=self._samples,
                sampleShadingEnable=shades_samples,
                minSampleShading=1,
                pSampleMask=[1 << (scenario.only_sample or 0)],
            ),
            pDepthStencilState=vk.VkPipelineDepthStencilStateCreateInfo(
                depthTestEnable=True, depthWriteEnable=True, depthCompareOp=vk.VK_COMPARE_OP_ALWAYS
            ),
            pColorBlendState=vk.VkPipelineColorBlendStateCreateInfo(pAttachments=blends or None),
            layout=layout,
            renderPass=self._pass,
        )
        return vk.vkCreateGraphicsPipelines(self._run.device.handle, None, 1, [info], None)[0]

    def draw(self) -> None:
        run, commands, views = self._run, self._run.commands, [image.view for image in self._attachments]
        framebuffer = run.create(
            "Framebuffer",
            renderPass=self._pass,
            pAttachments=views,
            width=self._size,
            height=self._size,
            layers=1,
        )
        clears = [vk.VkClearValue(depthStencil=vk.VkClearDepthStencilValue(CLEAR_DEPTH))]
        clears += [
            vk.VkClearValue(
                vk.VkClearColorValue(uint32=np.full(4, CLEAR_COLOUR, each.format.dtype).view("u4").tolist())
            )
            for each in self._colours.values()
        ]
        for at, values in enumerate(self._scenario.attributes.values()):
            vk.vkCmdBindVertexBuffers(commands, at, 1, [run.buffer(values.tobytes()).handle], [0])
        vk.vkCmdResetQueryPool(commands, self._query, 0, 1)
        begin = vk.VkRenderPassBeginInfo(
            renderPass=self._pass, framebuffer=framebuffer, renderArea=self._area, pClearValues=clears
        )
        vk.vkCmdBeginRenderPass(commands, begin, vk.VK_SUBPASS_CONTENTS_INLINE)
        vk.vkCmdBeginQuery(commands, self._query, 0, vk.VK_QUERY_CONTROL_PRECISE_BIT)
        if self._scenario.stage == "vertex":
            vk.vkCmdDraw(commands, VERTEX_COUNT, 1, FIRST_VERTEX, FIRST_INSTANCE)
        elif (draw := self._scenario.draw).indices:
            indices = run.buffer(np.array(draw.indices, "u4").tobytes())
            vk.vkCmdBindIndexBuffer(commands, indices.handle, 0, vk.VK_INDEX_TYPE_UINT32)
            vk.vkCmdDrawIndexed(
                commands, draw.vertices, draw.instances, 0, draw.first_vertex, draw.first_instance
            )
        else:
            vk.vkCmdDraw(commands, draw.vertices, draw.instances, draw.first_vertex, draw.first_instance)
        vk.vkCmdEndQuery(commands, self._query, 0)
        vk.vkCmdEndRenderPass(commands)

    def colours(self) -> dict[int, Array]:
        return {
            location: self._run.download(self._resolved(image))[0, 0]
            for location, image in self._colours.items()
        }

    def _resolved(self, image: Image) -> Image:
        if self._samples == 1:
            return image
        run = self._run
        resolved = run.image(image.format, self._shape, vk.VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT)
        region = vk.VkImageResolve(
            srcSubresource=image.layers(),
            dstSubresource=image.layers(),
            extent=vk.VkExtent3D(self._size, self._size, 1),
        )
        vk.vkCmdResolveImage(run.commands, image.handle, GENERAL, resolved.handle, GENERAL, 1, [region])
        run.barrier()
        return resolved

    def depth(self) -> Array | None:
        return self._run.download(self._depth)[0, 0, ..., 0] if self._samples == 1 else None

    def samples_passed(self) -> Array:
        buffer = self._run.buffer(bytes(4))
        vk.vkCmdCopyQueryPoolResults(
            self._run.commands, self._query, 0, 1, buffer.handle, 0, 4, vk.VK_QUERY_RESULT_WAIT_BIT
        )
        return np.frombuffer(buffer.content, "u4")
