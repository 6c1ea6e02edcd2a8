"""Runs WGSL on Dawn, the WebGPU of Chrome."""

from shadercc.api import Result
from shadercc.targets.options import WgslOptions
from shadercc.verify.runners.webgpu.bindings import Bindings
from shadercc.verify.runners.webgpu.device import Device, translating_errors
from shadercc.verify.runners.webgpu.fragments import draw_picture
from shadercc.verify.runners.webgpu.vertices import record_vertices
from shadercc.verify.scenario import Observed, Program, Scenario


def start() -> "WebGpu":
    return WebGpu()


class WebGpu:
    def __init__(self) -> None:
        self._device = Device()

    def run(self, program: Program, scenario: Scenario) -> Observed:
        device, options, observed = self._device, program.target.options, Observed()
        assert isinstance(options, WgslOptions)
        reflections = [each.reflection for each in program.stages]
        for reflection in reflections:
            device.require_extensions(reflection.extensions)
        with translating_errors():
            bindings = Bindings(device, reflections, scenario, options)
            if program.feeder:
                observed = draw_picture(device, bindings, program.feeder, program.shader, scenario, options)
            elif scenario.stage == "vertex":
                observed.vertices = record_vertices(device, bindings, program.shader, scenario, options)
            else:
                self._dispatch(bindings, program.shader)
            bindings.read_back(observed)
        return observed

    def _dispatch(self, bindings: Bindings, shader: Result) -> None:
        stage = self._device.stage(str(shader.code), shader.reflection.entry_point)
        pipeline = self._device.handle.create_compute_pipeline(layout=bindings.layout, compute=stage)
        self._device.dispatch(pipeline, bindings.groups())
