// Plays a scene on WebGL 2.
import { cached } from "./cache.js";
import { ARRAYS, blockBytes, required, vertexInputs } from "./reflected.js";

const GL = WebGL2RenderingContext;
const FORMATS = {
  rgba8unorm: GL.RGBA8,
  "rgba8unorm-srgb": GL.SRGB8_ALPHA8,
  rgba16float: GL.RGBA16F,
  depth32float: GL.DEPTH_COMPONENT32F,
};
const SCALARS = {
  float32: { type: GL.FLOAT, suffix: "f" },
  int32: { type: GL.INT, suffix: "i" },
  uint32: { type: GL.UNSIGNED_INT, suffix: "ui" },
};
// WebGL does not link a program without a fragment shader.
const DEPTH_ONLY = "#version 300 es\nvoid main() {}";

export async function createRenderer(canvas, pack, assets) {
  const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false });
  if (!gl?.getExtension("EXT_color_buffer_float")) throw new Error("This browser lacks WebGL 2 with float targets.");

  const texture = cached((name) => {
    const { format, size, levels, samples } = assets.textures[name];
    if (samples) {
      const storage = gl.createRenderbuffer();
      gl.bindRenderbuffer(gl.RENDERBUFFER, storage);
      gl.renderbufferStorageMultisample(gl.RENDERBUFFER, samples, FORMATS[format], ...size);
      return storage;
    }
    const made = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, made);
    gl.texStorage2D(gl.TEXTURE_2D, levels?.length ?? 1, FORMATS[format], ...size);
    levels?.forEach((texels, level) => {
      const extent = size.map((side) => side >> level);
      gl.texSubImage2D(gl.TEXTURE_2D, level, 0, 0, ...extent, gl.RGBA, gl.UNSIGNED_BYTE, texels);
    });
    return made;
  });

  const sampler = cached((name) => {
    const { repeats, compares } = assets.samplers[name];
    const made = gl.createSampler();
    gl.samplerParameteri(made, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
    gl.samplerParameteri(made, gl.TEXTURE_COMPARE_MODE, compares ? gl.COMPARE_REF_TO_TEXTURE : gl.NONE);
    for (const axis of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) {
      gl.samplerParameteri(made, axis, repeats ? gl.REPEAT : gl.CLAMP_TO_EDGE);
    }
    return made;
  });

  const framebuffer = cached((color, depth) => {
    if (color === "screen") return null;
    const made = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, made);
    for (const [point, name] of [[gl.COLOR_ATTACHMENT0, color], [gl.DEPTH_ATTACHMENT, depth]]) {
      if (!name) continue;
      const image = texture(name);
      if (image instanceof WebGLTexture) gl.framebufferTexture2D(gl.FRAMEBUFFER, point, gl.TEXTURE_2D, image, 0);
      else gl.framebufferRenderbuffer(gl.FRAMEBUFFER, point, gl.RENDERBUFFER, image);
    }
    return made;
  });

  const program = cached(({ name, stages, variant }) => {
    const found = stages.map((stage) => pack.find(name, stage, variant, "webgl2"));
    const handle = gl.createProgram();
    const sources = [[gl.VERTEX_SHADER, found[0].text], [gl.FRAGMENT_SHADER, found[1]?.text ?? DEPTH_ONLY]];
    const shaders = sources.map(([kind, text]) => {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, text);
      gl.compileShader(shader);
      gl.attachShader(handle, shader);
      return shader;
    });
    gl.linkProgram(handle);
    if (!gl.getProgramParameter(handle, gl.LINK_STATUS)) {
      const logs = shaders.map((shader) => gl.getShaderInfoLog(shader));
      throw new Error(`${name}: ${gl.getProgramInfoLog(handle)}${logs.join("")}`);
    }

    // GLSL ES 3.00 cannot state bindings, so they are set by name.
    const location = cached((uniform) => gl.getUniformLocation(handle, uniform));
    const reflections = found.map((each) => each.reflection);
    gl.useProgram(handle);
    for (const slot of reflections.flatMap((each) => each.resources).flatMap((each) => each.slots)) {
      if (slot.kind === "uniform_buffer") {
        gl.uniformBlockBinding(handle, gl.getUniformBlockIndex(handle, slot.name), slot.binding);
      } else if (slot.image) {
        gl.uniform1i(location(slot.name), slot.binding);
      }
    }
    return { handle, location, reflections };
  });

  const vertexArray = cached((meshName, wanted) => {
    const { attributes, indices } = assets.meshes[meshName];
    const upload = (target, data) => {
      gl.bindBuffer(target, gl.createBuffer());
      gl.bufferData(target, data, gl.STATIC_DRAW);
    };
    const made = gl.createVertexArray();
    gl.bindVertexArray(made);
    upload(gl.ELEMENT_ARRAY_BUFFER, new Uint32Array(indices));
    for (const { name, location, type } of vertexInputs(program(wanted).reflections[0])) {
      upload(gl.ARRAY_BUFFER, new ARRAYS[type.scalar](required(attributes, name)));
      gl.enableVertexAttribArray(location);
      if (type.scalar === "float32") gl.vertexAttribPointer(location, type.components, gl.FLOAT, false, 0, 0);
      else gl.vertexAttribIPointer(location, type.components, SCALARS[type.scalar].type, 0, 0);
    }
    return made;
  });

  const uniformBuffer = cached(() => gl.createBuffer());

  function setUniform(location, { scalar, components, columns }, numbers) {
    const shape = columns === components ? columns : `${columns}x${components}`;
    if (columns > 1) gl[`uniformMatrix${shape}fv`](location, false, numbers);
    else gl[`uniform${components}${SCALARS[scalar].suffix}v`](location, numbers);
  }

  function bind({ resources, host_values }, location, bindings, supplies) {
    for (const resource of resources) {
      for (const slot of resource.slots) {
        const value = required(bindings, resource.name);
        if (slot.kind === "uniforms") {
          const bytes = blockBytes(resource.block, value);
          for (const { name, type, offset, size } of slot.uniforms) {
            setUniform(location(name), type, new ARRAYS[type.scalar](bytes, offset, size / 4));
          }
        } else if (slot.kind === "uniform_buffer") {
          gl.bindBufferBase(gl.UNIFORM_BUFFER, slot.binding, uniformBuffer(slot.binding));
          gl.bufferData(gl.UNIFORM_BUFFER, blockBytes(resource.block, value), gl.STREAM_DRAW);
        } else {
          // A separate sampler has no slot in OpenGL: the texture's slot says which one goes with it.
          const isPartner = ({ set, binding }) => set === slot.sampler.set && binding === slot.sampler.binding;
          const partner = slot.sampler ? resources.find(isPartner) : resource;
          gl.activeTexture(gl.TEXTURE0 + slot.binding);
          gl.bindTexture(gl.TEXTURE_2D, texture(value.texture));
          gl.bindSampler(slot.binding, sampler(required(bindings, partner.name).sampler));
        }
      }
    }
    for (const each of host_values) {
      setUniform(location(each.emitted_name), each.type, [required(supplies, each.supplies)]);
    }
  }

  const toggle = (feature, on) => (on ? gl.enable(feature) : gl.disable(feature));

  function drawPass({ color, depth, resolve, keepsColor, draws }) {
    const size = assets.textures[color ?? depth]?.size ?? assets.size;
    const supplies = { base_vertex: 0, base_instance: 0, framebuffer_height: size[1] };
    const resolved = resolve && framebuffer(resolve);
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer(color, depth));
    gl.viewport(0, 0, ...size);
    gl.depthMask(true);
    gl.clear(gl.DEPTH_BUFFER_BIT | (keepsColor ? 0 : gl.COLOR_BUFFER_BIT));
    for (const draw of draws) {
      const { handle, location, reflections } = program(draw.program);
      gl.useProgram(handle);
      for (const reflection of reflections) bind(reflection, location, draw.bindings, supplies);
      toggle(gl.BLEND, draw.adds);
      toggle(gl.CULL_FACE, draw.mesh);
      gl.depthMask(Boolean(draw.mesh));
      gl.bindVertexArray(draw.mesh ? vertexArray(draw.mesh, draw.program) : null);
      if (draw.mesh) gl.drawElements(gl.TRIANGLES, assets.meshes[draw.mesh].indices.length, gl.UNSIGNED_INT, 0);
      else gl.drawArraysInstanced(gl.TRIANGLES, 0, draw.vertices, draw.instances ?? 1);
    }
    if (resolve) {
      gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, resolved);
      gl.blitFramebuffer(0, 0, ...size, 0, 0, ...size, gl.COLOR_BUFFER_BIT, gl.NEAREST);
    }
  }

  gl.enable(gl.DEPTH_TEST);
  gl.depthFunc(gl.LEQUAL);
  gl.blendFunc(gl.ONE, gl.ONE);
  gl.frontFace(gl.CW); // meshes are drawn without flip_y, so they wind the other way than in Vulkan

  return {
    hasCompute: false,
    async render(passes) {
      passes.forEach(drawPass);
      const error = gl.getError();
      if (error) throw new Error(`WebGL error 0x${error.toString(16)}`);
    },
  };
}
