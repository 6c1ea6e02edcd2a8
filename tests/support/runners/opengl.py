"""Runs translations on OpenGL with inputs that a test chooses, bound as reflection says."""

import moderngl
import numpy as np

import shadercc
from tests.support.native import spirv

COVER = """
layout(location = 0) out vec2 uv;
void main() {
    uv = vec2((gl_VertexIndex << 1) & 2, gl_VertexIndex & 2);
    gl_Position = vec4(uv * 2.0 - 1.0, 0.5, 1.0);
}
"""


class OpenGL:
    def __init__(self, context):
        self.context = context

    def translate(self, binary, target, **options):
        """Translates a module. Vulkan GLSL, which OpenGL rejects, is compiled and translated again."""
        assert "gl" in str(target) or "essl" in str(target), "this runs only GLSL; use the fixture `verifier`"
        result = shadercc.translate(shadercc.loads(binary), target, **options)
        if target != "vkglsl":
            return result
        stage = {"vertex": "vert", "fragment": "frag", "compute": "comp"}[result.reflection.stage]
        return shadercc.translate(shadercc.loads(spirv(result.code, stage)), "glsl450")

    def compute(self, binary, target, buffers, groups=1, **options):
        """Runs a compute shader on `buffers`, the bytes of each binding, and returns their new bytes."""
        result = self.translate(binary, target, **options)
        program = self.context.compute_shader(result.code)
        made = {binding: self.context.buffer(data) for binding, data in buffers.items()}
        self._bind(program, result.reflection, made, {})
        program.run(groups)
        self.context.finish()
        return {binding: buffer.read() for binding, buffer in made.items()}

    def draw(self, fragment, target, vertex=None, size=(4, 4), resources=None, host=None, **settings):
        """Draws, and returns rows of RGBA floats in memory order. `resources` are keyed by source binding."""
        options, samples = settings.pop("options", {}), settings.pop("samples", 0)
        stages = [
            self.translate(each, target, **options) for each in (vertex or spirv(COVER, "vert"), fragment)
        ]
        program = self.context.program(stages[0].code, stages[1].code)
        for stage in stages:
            self._bind(program, stage.reflection, resources or {}, host or {})
        drawn, resolved = (
            self.context.framebuffer(self.context.renderbuffer(size, 4, samples=count, dtype="f4"))
            for count in (samples, 0)
        )
        drawn.use()
        drawn.clear()
        self.context.enable_only(moderngl.PROGRAM_POINT_SIZE)
        self.context.vertex_array(program, []).render(**{"vertices": 3, **settings})
        self.context.copy_framebuffer(resolved, drawn)
        return np.frombuffer(resolved.read(components=4, dtype="f4"), "f4").reshape(size[1], size[0], 4)

    def texture(self, rows, smooth=False):
        texels = np.array(rows, "f4")
        texture = self.context.texture(texels.shape[1::-1], 4, texels.tobytes(), dtype="f4")
        texture.filter = (moderngl.LINEAR if smooth else moderngl.NEAREST,) * 2
        return texture

    def _bind(self, program, reflection, resources, host):
        for resource in reflection.resources:
            for slot in resource.slots:
                given = resources[resource.binding]
                if slot.kind == "uniforms":
                    for each in slot.uniforms:
                        program[each.name].write(given[each.offset : each.offset + each.size])
                elif slot.kind == "storage_buffer":
                    given.bind_to_storage_buffer(slot.binding)
                elif slot.kind in ("uniform_buffer", "push_constants"):
                    program[slot.name].binding = slot.binding
                    given.bind_to_uniform_block(slot.binding)
                else:
                    program[slot.name].value = slot.binding
                    given.use(slot.binding)
                    self.context.clear_samplers(slot.binding, slot.binding + 1)
                    if slot.sampler:
                        resources[slot.sampler.binding].use(slot.binding)
        for value in reflection.host_values:
            if uniform := program.get(value.emitted_name, None):  # the driver may find it has no effect
                uniform.value = host[value.supplies]
