// Vectors are arrays, and matrices arrays of four columns. Clip space is Vulkan's: y down, depth from 0 to 1.

export const scaled = (v, factor) => v.map((each) => each * factor);
export const minus = (a, b) => a.map((each, i) => each - b[i]);
export const dot = (a, b) => a.reduce((sum, each, i) => sum + each * b[i], 0);
export const unit = (v) => scaled(v, 1 / Math.hypot(...v));
export const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];
export const clamp = (x, low = 0, high = 1) => Math.min(Math.max(x, low), high);
export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
export const onCircle = (angle, radius, y) => [radius * Math.sin(angle), y, radius * Math.cos(angle)];

const transposed = (m) => times(4, (row) => m.map((column) => column[row]));

export function product(...matrices) {
  return matrices.reduce((a, b) => b.map((column) => transposed(a).map((row) => dot(row, column))));
}

export function placement(position, size = 1) {
  return [[size, 0, 0, 0], [0, size, 0, 0], [0, 0, size, 0], [...position, 1]];
}

export function rotation(axis, angle) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const turn = (v) => cross(axis, v).map((side, i) => v[i] * cos + side * sin + axis[i] * dot(axis, v) * (1 - cos));
  return [[...turn([1, 0, 0]), 0], [...turn([0, 1, 0]), 0], [...turn([0, 0, 1]), 0], [0, 0, 0, 1]];
}

export function lookingAt(eye, target) {
  const back = unit(minus(eye, target));
  const right = unit(cross([0, 1, 0], back));
  const up = cross(back, right);
  const axes = [[...right, 0], [...up, 0], [...back, 0]];
  const toView = product(transposed([...axes, [0, 0, 0, 1]]), placement(scaled(eye, -1)));
  return { right, up, toView, toWorld: [...axes, [...eye, 1]] };
}

export function perspective(fieldOfView, aspect, near, far) {
  const y = -1 / Math.tan(fieldOfView / 2);
  const x = -y / aspect;
  const z = far / (near - far);
  const w = near * z;
  return {
    toClip: [[x, 0, 0, 0], [0, y, 0, 0], [0, 0, z, -1], [0, 0, w, 0]],
    toView: [[1 / x, 0, 0, 0], [0, 1 / y, 0, 0], [0, 0, 0, 1 / w], [0, 0, -1, z / w]],
  };
}

export function orthographic(halfWidth, halfHeight, far) {
  return [[1 / halfWidth, 0, 0, 0], [0, -1 / halfHeight, 0, 0], [0, 0, -1 / far, 0], [0, 0, 0, 1]];
}
