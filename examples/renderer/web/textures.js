// Tiling RGBA textures, each with all its mip levels.
import { clamp, times, unit } from "./math.js";

const SIZE = 256;
const mix = (a, b, share) => a + (b - a) * share;
const ease = (x) => x * x * (3 - 2 * x);

function random(x, y) {
  const mixed = Math.imul(x + 17, 0x2c9277b5) ^ Math.imul(y + 59, 0x5f356495);
  return (Math.imul(mixed ^ (mixed >>> 15), 0x9e3779b1) >>> 8) / 2 ** 24;
}

function noise(u, v, cells, octaves) {
  const [x, y] = [Math.floor(u * cells), Math.floor(v * cells)];
  const at = (right, up) => random((x + right) % cells, ((y + up) % cells) + cells);
  const across = (up) => mix(at(0, up), at(1, up), ease(u * cells - x));
  const coarse = mix(across(0), across(1), ease(v * cells - y));
  return octaves > 1 ? mix(coarse, noise(u, v, 2 * cells, octaves - 1), 0.48) : coarse;
}

function halved(texels, size) {
  return new Uint8ClampedArray(size * size).map((_, i) => {
    const first = Math.floor(i / (2 * size)) * 8 * size + ((i % (2 * size)) >> 2) * 8 + (i & 3);
    return (texels[first] + texels[first + 4] + texels[first + 4 * size] + texels[first + 4 * size + 4]) / 4;
  });
}

function texture(format, size, colorAt) {
  const levels = [new Uint8ClampedArray(4 * size * size)];
  for (let i = 0; i < size * size; i++) {
    levels[0].set(colorAt(i % size, Math.floor(i / size)).map((each) => 255 * each), 4 * i);
  }
  for (let side = size; side > 1; side /= 2) levels.push(halved(levels.at(-1), side));
  return { format, size: [size, size], levels };
}

// The two maps of pbr.frag, from a function that gives a point's color, height, roughness and occlusion.
function maps(pointAt, size = SIZE) {
  const points = times(size, (y) => times(size, (x) => pointAt((x + 0.5) / size, (y + 0.5) / size)));
  const height = (x, y) => points.at(y % size).at(x % size).height;
  return {
    color: texture("rgba8unorm-srgb", size, (x, y) => [...points[y][x].color, 1]),
    surface: texture("rgba8unorm", size, (x, y) => {
      const [u, v] = unit([height(x - 1, y) - height(x + 1, y), height(x, y - 1) - height(x, y + 1), 2 / size]);
      return [u / 2 + 0.5, v / 2 + 0.5, points[y][x].roughness, points[y][x].occlusion];
    }),
  };
}

export function paving(tiles = 4) {
  return maps((u, v) => {
    const [x, y] = [Math.floor(u * tiles), Math.floor(v * tiles)];
    const fromEdge = 0.5 - Math.max(Math.abs(u * tiles - x - 0.5), Math.abs(v * tiles - y - 0.5));
    const raised = ease(clamp(fromEdge / 0.035));
    const grain = noise(u, v, 16, 4);
    const tint = (x + y) % 2 ? [0.72, 0.66, 0.58] : [0.45, 0.47, 0.5];
    return {
      color: tint.map((each) => each * mix(0.45, 0.7 + 0.15 * random(x, y) + 0.35 * grain, raised)),
      height: 0.002 * raised + 0.0025 * grain,
      roughness: mix(1, 0.6 + 0.35 * grain, raised),
      occlusion: mix(0.4, 1, raised),
    };
  });
}

export function marble() {
  return maps((u, v) => {
    const clear = Math.abs(Math.sin(Math.PI * (2 * u + v + 3 * noise(u, v, 4, 5)))) ** 0.4;
    const color = [mix(0.58, 0.95, clear), mix(0.55, 0.93, clear), mix(0.56, 0.9, clear)];
    return { color, height: 0, roughness: mix(1, 0.7, clear), occlusion: 1 };
  });
}

export function hammered() {
  return maps((u, v) => {
    const dent = noise(u, v, 12, 1);
    return { color: [1, 1, 1], height: 0.006 * dent, roughness: mix(1, 0.8, dent), occlusion: 1 };
  }, SIZE / 2);
}

export const clouds = () => texture("rgba8unorm", SIZE, (x, y) => [noise(x / SIZE, y / SIZE, 6, 5), 0, 0, 1]);
