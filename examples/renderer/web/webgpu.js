// Plays a scene on WebGPU.
import { cached } from "./cache.js";
import { ARRAYS, blockBytes, required, storageSize, vertexInputs } from "./reflected.js";

const UNIFORM_BYTES_PER_FRAME = 1 << 18;
const VERTEX_SCALARS = { float32: "float32", int32: "sint32", uint32: "uint32" };
const ADD = { srcFactor: "one", dstFactor: "one" };
const SUPPLIES = { base_vertex: 0, base_instance: 0 };

function layoutEntry({ binding, layout, visibility }) {
  const description = {
    buffer: { type: layout.type, minBindingSize: layout.min_binding_size },
    sampler: { type: layout.type },
    texture: { sampleType: layout.sample_type, viewDimension: layout.view_dimension },
  };
  return { binding, visibility, [layout.member]: description[layout.member] };
}

// For each bind group, the slots of all the stages. A slot has its `resource`, or else its `hostValues`.
function groupsOf(reflections) {
  const groups = [];
  for (const { resources, host_values } of reflections) {
    const slots = resources.flatMap((resource) => resource.slots.map((slot) => ({ ...slot, resource })));
    if (host_values.length) slots.push({ ...host_values[0], hostValues: host_values });
    for (const slot of slots) {
      const group = (groups[slot.set] ??= new Map());
      const visibility = group.get(slot.binding)?.visibility | GPUShaderStage[slot.layout.visibility.toUpperCase()];
      group.set(slot.binding, { ...slot, visibility });
    }
  }
  return Array.from(groups, (group) => [...(group?.values() ?? [])]);
}

function hostBytes({ layout, hostValues }) {
  const bytes = new ArrayBuffer(layout.min_binding_size);
  for (const { type, offset, supplies } of hostValues) {
    new ARRAYS[type.scalar](bytes, offset)[0] = required(SUPPLIES, supplies);
  }
  return bytes;
}

export async function createRenderer(canvas, pack, assets) {
  const device = await (await navigator.gpu?.requestAdapter())?.requestDevice();
  if (!device) throw new Error("This browser lacks WebGPU.");
  const context = canvas.getContext("webgpu");
  const screen = { format: navigator.gpu.getPreferredCanvasFormat() };
  context.configure({ device, ...screen });

  const view = cached((name) => {
    const { format, size, levels, samples } = assets.textures[name];
    const { TEXTURE_BINDING, COPY_DST, RENDER_ATTACHMENT } = GPUTextureUsage;
    const usage = TEXTURE_BINDING | (levels ? COPY_DST : RENDER_ATTACHMENT);
    const texture = device.createTexture({ format, size, usage, mipLevelCount: levels?.length, sampleCount: samples });
    levels?.forEach((texels, mipLevel) => {
      const extent = size.map((side) => side >> mipLevel);
      device.queue.writeTexture({ texture, mipLevel }, texels, { bytesPerRow: 4 * extent[0] }, extent);
    });
    return texture.createView();
  });

  const sampler = cached((name) => {
    const { repeats, compares } = assets.samplers[name];
    const address = repeats ? "repeat" : "clamp-to-edge";
    return device.createSampler({
      magFilter: "linear",
      minFilter: "linear",
      mipmapFilter: "linear",
      addressModeU: address,
      addressModeV: address,
      compare: compares ? "less-equal" : undefined,
    });
  });

  function filled(data, usage) {
    const buffer = device.createBuffer({ size: data.byteLength, usage: usage | GPUBufferUsage.COPY_DST });
    device.queue.writeBuffer(buffer, 0, data);
    return buffer;
  }

  const indices = cached((mesh) => filled(new Uint32Array(assets.meshes[mesh].indices), GPUBufferUsage.INDEX));
  const attribute = cached((mesh, name, scalar) =>
    filled(new ARRAYS[scalar](required(assets.meshes[mesh].attributes, name)), GPUBufferUsage.VERTEX),
  );
  const storage = cached((name, size) => device.createBuffer({ label: name, size, usage: GPUBufferUsage.STORAGE }));

  const uniforms = filled(new ArrayBuffer(UNIFORM_BYTES_PER_FRAME), GPUBufferUsage.UNIFORM);
  let uniformsEnd = 0;

  function uniformRange(bytes) {
    const alignment = device.limits.minUniformBufferOffsetAlignment;
    const offset = Math.ceil(uniformsEnd / alignment) * alignment;
    device.queue.writeBuffer(uniforms, offset, bytes);
    uniformsEnd = offset + bytes.byteLength;
    return { buffer: uniforms, offset, size: bytes.byteLength };
  }

  const program = cached(({ name, stages, variant }) => {
    const found = stages.map((stage) => pack.find(name, stage, variant, "wgsl"));
    const reflections = found.map((each) => each.reflection);
    const groups = groupsOf(reflections);
    const bindGroupLayouts = groups.map((slots) => device.createBindGroupLayout({ entries: slots.map(layoutEntry) }));
    const descriptor = { label: name, layout: device.createPipelineLayout({ bindGroupLayouts }) };
    for (const { text, reflection } of found) {
      const module = device.createShaderModule({ label: name, code: text });
      descriptor[reflection.stage] = { module, entryPoint: reflection.entry_point };
    }
    return { descriptor, groups, bindGroupLayouts, first: reflections[0] };
  });

  const computePipeline = cached((wanted) => device.createComputePipeline(program(wanted).descriptor));

  const renderPipeline = cached((wanted, color, depth, isMesh, adds) => {
    const { descriptor, first } = program(wanted);
    const { format, samples } = assets.textures[color ?? depth] ?? screen;
    const buffers = vertexInputs(first).map(({ location, type: { scalar, components } }) => {
      const format = VERTEX_SCALARS[scalar] + (components > 1 ? `x${components}` : "");
      return { arrayStride: 4 * components, attributes: [{ shaderLocation: location, offset: 0, format }] };
    });
    return device.createRenderPipeline({
      ...descriptor,
      vertex: { ...descriptor.vertex, buffers },
      fragment: color && { ...descriptor.fragment, targets: [{ format, blend: adds && { color: ADD, alpha: ADD } }] },
      primitive: { cullMode: isMesh ? "back" : "none" },
      multisample: { count: samples },
      depthStencil: depth && {
        format: assets.textures[depth].format,
        depthWriteEnabled: isMesh,
        depthCompare: "less-equal",
      },
    });
  });

  function resourceFor(slot, bindings) {
    if (slot.hostValues) return uniformRange(hostBytes(slot));
    const { name, block } = slot.resource;
    const value = required(bindings, name);
    if (slot.layout.member === "texture") return view(value.texture);
    if (slot.layout.member === "sampler") return sampler(value.sampler);
    if (slot.layout.type === "uniform") return uniformRange(blockBytes(block, value));
    return { buffer: storage(value.buffer, storageSize(block, assets.buffers[value.buffer].count)) };
  }

  function bind(encoder, { groups, bindGroupLayouts }, bindings) {
    groups.forEach((slots, group) => {
      const entries = slots.map((slot) => ({ binding: slot.binding, resource: resourceFor(slot, bindings) }));
      encoder.setBindGroup(group, device.createBindGroup({ layout: bindGroupLayouts[group], entries }));
    });
  }

  function computePass(commands, { program: wanted, bindings, invocations }) {
    const encoder = commands.beginComputePass();
    encoder.setPipeline(computePipeline(wanted));
    bind(encoder, program(wanted), bindings);
    encoder.dispatchWorkgroups(Math.ceil(invocations / program(wanted).first.workgroup_size[0]));
    encoder.end();
  }

  function drawPass(commands, { color, depth, resolve, keepsColor, draws }) {
    const colorAttachment = color && {
      view: color === "screen" ? context.getCurrentTexture().createView() : view(color),
      resolveTarget: resolve && view(resolve),
      loadOp: keepsColor ? "load" : "clear",
      storeOp: "store",
    };
    const cleared = { depthClearValue: 1, depthLoadOp: "clear", depthStoreOp: "store" };
    const encoder = commands.beginRenderPass({
      colorAttachments: color ? [colorAttachment] : [],
      depthStencilAttachment: depth && { view: view(depth), ...cleared },
    });
    for (const { program: wanted, bindings, mesh, adds, vertices, instances } of draws) {
      encoder.setPipeline(renderPipeline(wanted, color, depth, Boolean(mesh), adds));
      bind(encoder, program(wanted), bindings);
      if (mesh) {
        vertexInputs(program(wanted).first).forEach(({ name, type }, buffer) =>
          encoder.setVertexBuffer(buffer, attribute(mesh, name, type.scalar)),
        );
        encoder.setIndexBuffer(indices(mesh), "uint32");
        encoder.drawIndexed(assets.meshes[mesh].indices.length);
      } else {
        encoder.draw(vertices, instances);
      }
    }
    encoder.end();
  }

  return {
    hasCompute: true,
    async render(passes) {
      device.pushErrorScope("validation");
      const commands = device.createCommandEncoder();
      uniformsEnd = 0;
      for (const pass of passes) (pass.draws ? drawPass : computePass)(commands, pass);
      device.queue.submit([commands.finish()]);
      const error = await device.popErrorScope();
      if (error) throw new Error(error.message);
    },
  };
}
