// A mesh has indices and flat lists of attributes, named as the vertex shaders name their inputs.
import { clamp, minus, times, unit } from "./math.js";

function grid(columns, rows, vertexAt) {
  const attributes = {};
  const indices = [];
  for (let row = 0; row <= rows; row++) {
    for (let column = 0; column <= columns; column++) {
      for (const [name, value] of Object.entries(vertexAt(column / columns, row))) {
        (attributes[name] ??= []).push(...value);
      }
      const here = row * (columns + 1) + column;
      const above = here + columns + 1;
      if (row < rows && column < columns) indices.push(here, here + 1, above + 1, here, above + 1, above);
    }
  }
  return { attributes, indices };
}

// Turns [radius, height] points, listed from the bottom, around the y axis. A point given twice is a sharp edge.
function lathe(profile, sides, moreAttributes = () => ({})) {
  let distance = 0;
  const along = profile.map((point, i) => (distance += Math.hypot(...minus(point, profile[i - 1] ?? point))));
  return grid(sides, profile.length - 1, (u, row) => {
    const [radius, y] = profile[row];
    const [outward, upward] = unit(minus(profile[row + 1] ?? profile[row], profile[row - 1] ?? profile[row]));
    const [cos, sin] = [Math.cos(2 * Math.PI * u), Math.sin(2 * Math.PI * u)];
    return {
      position: [radius * cos, y, -radius * sin],
      normal: [upward * cos, -outward, -upward * sin],
      tangent: [-sin, 0, -cos],
      uv: [u, along[row]],
      ...moreAttributes(y),
    };
  });
}

const sharp = (...points) => points.flatMap((point) => [point, point]).slice(1, -1);

export function plane(size, cells = 24) {
  return grid(cells, cells, (u, row) => {
    const uv = [(u - 0.5) * size, (row / cells - 0.5) * size];
    return { position: [uv[0], 0, -uv[1]], normal: [0, 1, 0], tangent: [1, 0, 0], uv };
  });
}

export function sphere(rings = 24) {
  const profile = times(rings + 1, (i) => [Math.sin((Math.PI * i) / rings), -Math.cos((Math.PI * i) / rings)]);
  return lathe(profile, 2 * rings);
}

export function column(height) {
  const foot = [[0.5, 0], [0.5, 0.16], [0.42, 0.2], [0.42, 0.3], [0.33, 0.38]];
  const capital = [[0.28, -0.3], [0.42, -0.14], [0.46, -0.12], [0.46, 0], [0, 0]];
  return lathe(sharp(...foot, ...capital.map(([radius, y]) => [radius, height + y])), 32);
}

export function dais() {
  const steps = [[1.5, 0], [1.5, 0.14], [1.46, 0.18], [1.05, 0.18], [1.05, 0.32], [1.01, 0.36], [0, 0.36]];
  return lathe(sharp(...steps), 64);
}

// A ribbed cone, with its joints spaced evenly from the base.
export function tentacle(height, jointCount, rings = 120) {
  const profile = times(rings + 1, (i) => {
    const rest = 1 - i / rings;
    return [(0.4 * rest ** 1.4 + 0.07 * rest ** 0.2) * (1 + 0.05 * Math.cos(i * Math.PI / 3)), height * (1 - rest)];
  });
  return lathe(profile, 32, (y) => {
    const place = (y / height) * jointCount - 0.5;
    const lower = clamp(Math.floor(place), 0, jointCount - 2);
    const share = clamp(place - lower);
    return { joints: [lower, lower + 1, 0, 0], weights: [1 - share, share, 0, 0] };
  });
}
