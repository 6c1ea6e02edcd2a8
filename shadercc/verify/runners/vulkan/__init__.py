"""Runs SPIR-V on Vulkan, unchanged. This is the reference."""

from copy import deepcopy

import numpy as np
import vulkan as vk

from shadercc.api import translate
from shadercc.verify.companions import recorder
from shadercc.verify.failures import Rejected
from shadercc.verify.runners.vulkan.descriptors import Descriptors
from shadercc.verify.runners.vulkan.device import Device
from shadercc.verify.runners.vulkan.drawing import Drawing
from shadercc.verify.runners.vulkan.run import Run
from shadercc.verify.scenario import (
    VERTEX_COUNT,
    Observed,
    Program,
    Scenario,
    captured,
    record_size,
    split_record,
)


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
        resources = [each for stage in program.stages for each in stage.reflection.resources]
        descriptors, observed = Descriptors(run, scenario, resources), Observed()
        stages = [run.stage(each) for each in program.stages]
        outputs = captured(program.shader.reflection)
        record = run.buffer(bytes(4 + 4 * VERTEX_COUNT * record_size(outputs)))
        if outputs:
            stages.append(
                run.stage(translate(recorder(outputs, descriptors.add_own_buffer(record)), "spirv"))
            )
        if scenario.stage == "compute":
            run.dispatch(stages[0], descriptors.bind(vk.VK_PIPELINE_BIND_POINT_COMPUTE))
        else:
            drawing = Drawing(run, scenario, descriptors.attachments)
            layout = descriptors.bind(vk.VK_PIPELINE_BIND_POINT_GRAPHICS)
            # lavapipe overlooks `Sample` on a built-in.
            inputs = program.shader.reflection.inputs
            asks_for_samples = any(each.builtin and each.sampling == "sample" for each in inputs)
            run.use(
                vk.VK_PIPELINE_BIND_POINT_GRAPHICS,
                drawing.pipeline(stages, layout, program.target.options, asks_for_samples),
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
