// Connects the controls, the scene and a renderer. The address may set any control, as in ?api=webgpu&animate=0.
import { cached } from "./cache.js";
import * as scene from "./scene.js";
import { Pack } from "./shadercc_pack.js";
import * as webgl2 from "./webgl2.js";
import * as webgpu from "./webgpu.js";

const LONGEST_STEP = 0.1;
const form = document.querySelector("form");
const status = document.querySelector("output");
const controls = form.elements;
const address = new URLSearchParams(location.search);
const width = Number(address.get("width") ?? 1280);
const assets = scene.assets([width, Math.round((width * 9) / 16)]);

const pack = fetch("web.pack").then(async (response) => {
  if (!response.ok) throw new Error(`web.pack: ${response.statusText}`);
  // The renderers look shaders up while they draw, so they cannot wait for `pack.load`.
  return Pack.open(await response.arrayBuffer(), { inflateAll: true });
});

// A canvas keeps the first kind of context that it is asked for, so each API has its own.
const rendererFor = cached(async (api) => {
  const canvas = document.getElementById(api);
  [canvas.width, canvas.height] = assets.size;
  return { webgl2, webgpu }[api].createRenderer(canvas, await pack, assets);
});

let time = 1;
let passes = [];

// What was last drawn, for playing on another API.
export const lastFrame = () => ({ assets, passes });

async function draw(timeStep) {
  const api = controls.api.value;
  for (const canvas of document.querySelectorAll("canvas")) canvas.hidden = canvas.id !== api;
  const renderer = await rendererFor(api);
  controls.particles.disabled = !renderer.hasCompute;
  time += timeStep;
  passes = scene.passes(assets.size, {
    time,
    timeStep,
    skinned: controls.skinned.checked,
    lightCount: Number(controls.lights.value),
    shadows: controls.shadows.checked,
    particles: controls.particles.checked && renderer.hasCompute,
  });
  await renderer.render(passes);
}

async function drawForever() {
  let changed = true;
  let before = await new Promise(requestAnimationFrame);
  form.addEventListener("change", () => {
    changed = true;
    form.ariaBusy = true;
  });
  for (;;) {
    const now = await new Promise(requestAnimationFrame);
    const timeStep = controls.animate.checked ? Math.min((now - before) / 1000, LONGEST_STEP) : 0;
    before = now;
    if (!changed && (!timeStep || status.value)) continue;
    changed = false;
    status.value = await draw(timeStep).then(() => "", (error) => error.message);
    form.ariaBusy = changed;
  }
}

for (const [name, value] of address) {
  const control = controls.namedItem(name);
  if (control?.type === "checkbox") control.checked = value !== "0";
  else if (control) control.value = value;
}
drawForever();
