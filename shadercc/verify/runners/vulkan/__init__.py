"""Runs SPIR-V on Vulkan, unchanged. This is the reference."""

from copy import deepcopy
from typing import Any

import numpy as np
import vulkan as vk

from shadercc.api import Result, translate
from shadercc.spirv.binary import read_binary
from shadercc.spirv.grammar import name_of
from shadercc.verify.companions import recorder
from shadercc.verify.failures import Rejected
from shadercc.verify.runners.vulkan.descriptors import Descriptors
from shadercc.verify.runners.vulkan.device import Device, Run
from shadercc.verify.runners.vulkan.drawing import Drawing
from shadercc.verify.scenario import VERTEX_COUNT, Observed, Program, Scenario, captured, rows, split_record

_FEATURES = {
    "Float64": "shaderFloat64",
    "Float16": "shaderFloat16",
    "Int64": "shaderInt64",
    "Int16": "shaderInt16",
    "Int8": "shaderInt8",
    "Int64Atomics": "shaderBufferInt64Atomics",
    "Geometry": "geometryShader",
    "SparseResidency": "shaderResourceResidency",
    "MinLod": "shaderResourceMinLod",
    "StorageBuffer16BitAccess": "storageBuffer16BitAccess",
    "StorageBuffer8BitAccess": "storageBuffer8BitAccess",
    "RuntimeDescriptorArray": "runtimeDescriptorArray",
    "VulkanMemoryModel": "vulkanMemoryModel",
}


def start() -> "Vulkan":
    return Vulkan()


class Vulkan:
    def __init__(self) -> None:
        self._device = Device()

    def run(self, program: Program, scenario: Scenario) -> Observed:
        try:
            with Run(self._device) as run:
                return deepcopy(self._observe(run, program, scenario))  # out of mapped memory
        except vk.VkError as error:
            raise Rejected(f"Vulkan reports {type(error).__name__}") from None

    def _observe(self, run: Run, program: Program, scenario: Scenario) -> Observed:
        descriptors, observed = Descriptors(run, program.shader.reflection, scenario), Observed()
        stages = [self._stage(run, each) for each in (program.feeder, program.shader) if each]
        outputs = captured(program.shader.reflection)
        record = run.buffer(
            bytes(4 + 4 * VERTEX_COUNT * sum(row.size for each in outputs for row in rows(each)))
        )
        if outputs:
            stages.append(
                self._stage(run, translate(recorder(outputs, descriptors.add_own_buffer(record)), "spirv"))
            )
        if scenario.stage == "compute":
            layout = descriptors.bind(vk.VK_PIPELINE_BIND_POINT_COMPUTE)
            info = vk.VkComputePipelineCreateInfo(stage=stages[0], layout=layout)
            _use(
                run,
                vk.VK_PIPELINE_BIND_POINT_COMPUTE,
                vk.vkCreateComputePipelines(run.device.handle, None, 1, [info], None)[0],
            )
            vk.vkCmdDispatch(run.commands, 1, 1, 1)
        else:
            drawing = Drawing(run, scenario, descriptors.attachments)
            layout = descriptors.bind(vk.VK_PIPELINE_BIND_POINT_GRAPHICS)
            _use(
                run,
                vk.VK_PIPELINE_BIND_POINT_GRAPHICS,
                drawing.pipeline(stages, layout, program.target.options),
            )
            drawing.draw()
        run.barrier()
        if scenario.stage == "fragment":
            observed.colours, observed.depth = drawing.colours(), drawing.depth()
            observed.samples_passed = drawing.samples_passed()
        images = {key: run.download(image) for key, image in descriptors.storage_images.items()}
        run.submit()
        observed.images = images | descriptors.storage_texels
        observed.buffers = {key: buffer.content[:] for key, buffer in descriptors.buffers.items()}
        observed.vertices = split_record(np.frombuffer(record.content, "u4"), outputs, program.target.options)
        return observed

    def _stage(self, run: Run, shader: Result) -> Any:
        assert isinstance(shader.code, bytes)
        for instruction in read_binary(shader.code, "").instructions:
            if instruction.name == "OpCapability" and (
                feature := _FEATURES.get(name_of("Capability", instruction.words[0]))
            ):
                self._device.require(feature)
        return vk.VkPipelineShaderStageCreateInfo(
            stage=getattr(vk, f"VK_SHADER_STAGE_{shader.reflection.stage.upper()}_BIT"),
            module=run.create("ShaderModule", codeSize=len(shader.code), pCode=shader.code),
            pName=shader.reflection.entry_point,
        )


def _use(run: Run, bind_point: int, pipeline: Any) -> None:
    run.callback(vk.vkDestroyPipeline, run.device.handle, pipeline, None)
    vk.vkCmdBindPipeline(run.commands, bind_point, pipeline)
    run.barrier()  # the uploads are done
