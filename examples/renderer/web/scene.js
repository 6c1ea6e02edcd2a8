// The scene, as plain data that any graphics API can play.
//
// A draw's `bindings` are keyed by the names in the shaders' source. A block is an object of its members; anything
// else names a `texture`, a `sampler`, both, or a `buffer` among the assets.
import { lookingAt, onCircle, orthographic, perspective, placement, product, rotation, scaled, times } from "./math.js";
import * as meshes from "./meshes.js";
import * as textures from "./textures.js";

const SAMPLES = 4;
const BLOOM_LEVELS = 5;
const PARTICLES = 600;
const JOINTS = 16;
const TENTACLE_HEIGHT = 4.2;
const TO_SUN = onCircle(-2.7, Math.cos(0.2), Math.sin(0.2));
const LAMP_COLORS = [[1, 0.45, 0.12], [0.1, 0.55, 1], [1, 0.12, 0.4], [0.2, 1, 0.45]];

export function assets([width, height]) {
  const surfaces = ["paving", "marble", "hammered"].flatMap((name) =>
    Object.entries(textures[name]()).map(([map, texture]) => [`${name} ${map}`, texture]),
  );
  const bloom = times(BLOOM_LEVELS, (level) => [
    `bloom ${level}`,
    { format: "rgba16float", size: [width, height].map((side) => Math.ceil(side / 2 ** (level + 1))) },
  ]);
  return {
    size: [width, height],
    meshes: {
      ground: meshes.plane(160),
      sphere: meshes.sphere(),
      column: meshes.column(3.2),
      dais: meshes.dais(),
      tentacle: meshes.tentacle(TENTACLE_HEIGHT, JOINTS),
    },
    textures: {
      ...Object.fromEntries([...surfaces, ...bloom]),
      clouds: textures.clouds(),
      shadows: { format: "depth32float", size: [1024, 1024] },
      "color samples": { format: "rgba16float", size: [width, height], samples: SAMPLES },
      "depth samples": { format: "depth32float", size: [width, height], samples: SAMPLES },
      radiance: { format: "rgba16float", size: [width, height] },
    },
    // All filter linearly.
    samplers: { tiling: { repeats: true }, clamped: {}, comparing: { compares: true } },
    // Each is as long as `count` elements of the run-time array in the block that it is bound to.
    buffers: { embers: { count: PARTICLES } },
  };
}

function frameBlock([width, height], time) {
  const eye = onCircle(0.12 * (time - 1), 9, 2.5);
  const view = lookingAt(eye, [0, 1.65, 0]);
  const lens = perspective(0.75, width / height, 0.5, 200);
  return {
    world_to_clip: product(lens.toClip, view.toView),
    clip_to_world: product(view.toWorld, lens.toView),
    world_to_shadow: product(orthographic(7.5, 4, 50), lookingAt(scaled(TO_SUN, 15), [0, 1.2, 0]).toView),
    camera_position: eye,
    camera_right: view.right,
    camera_up: view.up,
    time,
    fog_density: 0.02,
    to_sun: TO_SUN,
    sun_color: [8, 4.4, 2.1],
  };
}

function lamps(time) {
  return LAMP_COLORS.map((color, i) => ({
    position: onCircle(0.35 * time - 1 + (i * Math.PI) / 2, 2.1, 1 + 0.25 * Math.sin(time + 2 * i)),
    range: 7,
    color: scaled(color, 7),
  }));
}

function pose(time) {
  let bent = placement([0, 0, 0]);
  return times(JOINTS, (joint) => {
    const height = (TENTACLE_HEIGHT * joint) / JOINTS;
    const sway = rotation([0, 0, 1], (0.14 + 0.03 * joint) * Math.sin(0.9 * time - 0.36 * joint));
    const nod = rotation([1, 0, 0], 0.1 * Math.sin(0.7 * time - 0.3 * joint));
    return (bent = product(bent, placement([0, height, 0]), sway, nod, placement([0, -height, 0])));
  });
}

function model(mesh, to_world, maps, uv_scale, material) {
  const bindings = {
    object: { to_world, uv_scale },
    material: { base_color: [1, 1, 1], metallic: 0, roughness: 1, emission: [0, 0, 0], ...material },
    color_map: { texture: `${maps} color`, sampler: "tiling" },
    surface_map: { texture: `${maps} surface`, sampler: "tiling" },
  };
  return { mesh, bindings };
}

function models() {
  const balls = [
    ["hammered", { base_color: [0.95, 0.93, 0.9], metallic: 1, roughness: 0.2 }],
    ["marble", { base_color: [0.7, 0.05, 0.04], roughness: 0.3 }],
    ["hammered", { base_color: [0.95, 0.5, 0.35], metallic: 1, roughness: 0.4 }],
    ["marble", { base_color: [0.05, 0.45, 0.4], roughness: 0.25 }],
    ["marble", { roughness: 0.6 }],
  ];
  const gold = { base_color: [1, 0.72, 0.3], metallic: 1, roughness: 0.42 };
  return [
    { ...model("tentacle", placement([0, 0.3, 0]), "hammered", [2, 1], gold), hasJoints: true },
    model("dais", placement([0, 0, 0]), "marble", [3, 0.5], { base_color: [0.6, 0.6, 0.62], roughness: 0.5 }),
    ...balls.map(([maps, material], i) =>
      model("sphere", placement(onCircle(0.85 + 0.4 * Math.PI * i, 3.1, 0.55), 0.55), maps, [2, 2 / Math.PI], material),
    ),
    ...times(6, (i) =>
      model("column", placement(onCircle(1.6 + 0.62 * i, 5.6, 0)), "marble", [1, 0.5], { roughness: 0.7 }),
    ),
    model("ground", placement([0, 0, 0]), "paving", [0.22, 0.22], { roughness: 1 }),
  ];
}

const program = (name, variant = {}, stages = ["vertex", "fragment"]) => ({ name, variant, stages });
const fullscreen = (program, bindings, state) => ({ program, bindings, vertices: 3, ...state });

function postPasses() {
  const source = (texture) => ({ texture, sampler: "clamped" });
  const down = times(BLOOM_LEVELS, (level) => {
    const bindings = { source: source(level ? `bloom ${level - 1}` : "radiance"), bloom: { threshold: 1.2 } };
    const draw = fullscreen(program("bloom_down", { FIRST_STEP: level === 0 }), bindings);
    return { color: `bloom ${level}`, draws: [draw] };
  });
  const up = times(BLOOM_LEVELS - 1, (level) => {
    const draw = fullscreen(program("bloom_up"), { source: source(`bloom ${level + 1}`) }, { adds: true });
    return { color: `bloom ${level}`, keepsColor: true, draws: [draw] };
  });
  const tonemap = fullscreen(program("tonemap"), {
    linear_sampler: { sampler: "clamped" },
    scene: { texture: "radiance" },
    glow: { texture: "bloom 0" },
    grade: { exposure: 1.15, glow_strength: 0.14, vignette: 0.9 },
  });
  return [...down, ...up.reverse(), { color: "screen", draws: [tonemap] }];
}

// The passes of one frame. Meshes write depth and are culled from behind; other draws only test depth.
export function passes(size, { time, timeStep, skinned, lightCount, shadows, particles }) {
  const shared = {
    frame: frameBlock(size, time),
    lights: { points: lamps(time) },
    skin: { joints: pose(time) },
    shadow_map: { texture: "shadows" },
    shadow_sampler: { sampler: "comparing" },
    particles: { buffer: "embers" },
  };
  const drawn = (name, variant, stages) => ({ mesh, bindings, hasJoints }) => ({
    program: program(name, { ...variant, SKINNED: skinned && hasJoints ? 1 : 0 }, stages),
    mesh,
    bindings: { ...shared, ...bindings },
  });
  const bulbs = shared.lights.points.slice(0, lightCount).map(({ position, color }) =>
    model("sphere", placement(position, 0.1), "hammered", [1, 1], { emission: scaled(color, 2.2) }),
  );
  const solids = models();
  const simulation = {
    program: program("simulate", {}, ["compute"]),
    bindings: { ...shared, emitter: { center: [0, 0.18, 0], radius: 1.25, time_step: timeStep } },
    invocations: PARTICLES,
  };
  const embers = { program: program("particle"), bindings: shared, vertices: 3, instances: PARTICLES, adds: true };
  return [
    ...(particles ? [simulation] : []),
    { depth: "shadows", draws: shadows ? solids.map(drawn("shadow", {}, ["vertex"])) : [] },
    {
      color: "color samples",
      depth: "depth samples",
      resolve: "radiance",
      draws: [
        ...[...bulbs, ...solids].map(drawn("pbr", { LIGHTS: lightCount })),
        fullscreen(program("sky"), { ...shared, cloud_map: { texture: "clouds", sampler: "tiling" } }),
        ...(particles ? [embers] : []),
      ],
    },
    ...postPasses(),
  ];
}
