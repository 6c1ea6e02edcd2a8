// Reads shadercc's packs, format version 1. See docs/pack-format.md in shadercc.
//
//   const pack = new Pack(await (await fetch("web.pack")).arrayBuffer());
//   const { text, reflection } = pack.find("pbr", "fragment", { LIGHTS: 4 }, "wgsl");

const MAGIC = [0x89, 0x53, 0x48, 0x50, 0x4b, 0x0d, 0x0a, 0x1a];
const VERSION = 1;
const HEADER_SIZE = 24;
const RECORD_FIELDS = [2, 2, 6, 3, 1, 5]; // strings, blobs, programs, axes, values, shaders
const MOST_LISTED = 12;
const DECIMAL = /^-?[0-9]+(\.[0-9]+)?(e[+-]?[0-9]+)?$/;
const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** A pack that cannot be read, or a lookup that finds nothing. */
export class PackError extends Error {
  name = "PackError";
}

export class Pack {
  #programs; // by name, then by target

  /** Takes an ArrayBuffer or a view of one, and does not copy it. */
  constructor(buffer) {
    if (typeof buffer?.byteLength !== "number") throw new TypeError("Pack takes an ArrayBuffer or a view of one");
    const bytes = ArrayBuffer.isView(buffer)
      ? new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength)
      : new Uint8Array(buffer);
    this.#programs = readPrograms(bytes);
    this.names = Object.freeze([...this.#programs.keys()]);
    const targets = [...this.#programs.values()].flatMap((byTarget) => [...byTarget.keys()]);
    this.targets = Object.freeze([...new Set(targets)].sort());
  }

  /** Each axis with its values, the default first. The target matters only where it changes them. */
  axes(name, target) {
    const programs = target == null ? [...this.#named(name).values()] : [this.#program(name, target)];
    if (new Set(programs.map(({ axes }) => JSON.stringify([...axes]))).size > 1) {
      throw new PackError(`the axes of ${quoted(name)} differ between targets; name one`);
    }
    return Object.fromEntries([...programs[0].axes].map(([axis, values]) => [axis, [...values]]));
  }

  /** Axes that `variant` leaves out take their defaults. `target` may be left out if the pack has one. */
  find(name, stage, variant = {}, target = undefined) {
    if (target == null && this.targets.length > 1) {
      throw new PackError(`name one of the pack's targets: ${listed(this.targets)}`);
    }
    const program = this.#program(name, target ?? this.targets[0]);
    const variants = program.stages.get(stage) ?? missing(quoted(name), "stage", stage, program.stages.keys());
    const number = variantNumber(program, variant ?? {});
    if (!variants.has(number)) {
      throw new PackError(`${quoted(name)} was not built in the variant ${quoted(variantOf(program, number))}`);
    }
    return entry(program, stage, number);
  }

  *[Symbol.iterator]() {
    for (const byTarget of this.#programs.values()) {
      for (const program of byTarget.values()) {
        for (const [stage, variants] of program.stages) {
          for (const number of variants.keys()) yield entry(program, stage, number);
        }
      }
    }
  }

  #named(name) {
    return this.#programs.get(name) ?? missing("the pack", "name", name, this.names);
  }

  #program(name, target) {
    const byTarget = this.#named(name);
    return byTarget.get(target) ?? missing(quoted(name), "target", target, byTarget.keys());
  }
}

function variantNumber({ name, axes }, variant) {
  if (typeof variant !== "object") throw new TypeError("a variant is an object, such as { LIGHTS: 4 }");
  const given = new Map(variant instanceof Map ? variant : Object.entries(variant));
  for (const axis of given.keys()) {
    if (!axes.has(axis)) missing(quoted(name), "axis", axis, axes.keys());
  }
  let number = 0;
  for (const [axis, values] of axes) {
    const digit = given.has(axis) ? position(values, given.get(axis)) : 0;
    if (digit < 0) missing(`the axis ${quoted(axis)} of ${quoted(name)}`, "value", given.get(axis), values);
    number = number * values.length + digit;
  }
  return number;
}

function position(values, value) {
  if (typeof value === "boolean") value = Number(value);
  const exact = values.indexOf(String(value));
  if (exact >= 0 || typeof value !== "number") return exact;
  return values.findIndex((each) => DECIMAL.test(each) && Number(each) === value); // 1 finds "1.0"
}

function variantOf({ axes }, number) {
  const settings = [...axes].reverse().map(([axis, values]) => {
    const value = values[number % values.length];
    number = Math.floor(number / values.length);
    return [axis, value];
  });
  return Object.fromEntries(settings.reverse());
}

function entry(program, stage, number) {
  const { name, target } = program;
  const { format, code, json } = program.stages.get(stage).get(number);
  let reflection;
  try {
    reflection = JSON.parse(UTF8.decode(json));
  } catch {
    reflection = null;
  }
  check(reflection?.stage === stage, "a shader's reflection is wrong");
  return { name, stage, variant: variantOf(program, number), target, format, code, text: textOf(code), reflection };
}

/** Null for a binary. */
function textOf(bytes) {
  try {
    return bytes.includes(0) ? null : UTF8.decode(bytes);
  } catch {
    return null;
  }
}

function readPrograms(bytes) {
  const [stringSpans, blobSpans, programs, axes, values, shaders] = readTables(bytes);
  const stringBytes = contents(bytes, stringSpans, 1);
  const strings = stringBytes.map(textOf);
  const blobs = contents(bytes, blobSpans, 16);
  check(!strings.includes(null) && ascend(stringBytes, Infinity), "its strings are wrong");
  check(ascend(programs, 2), "its programs are out of order");
  const [takeAxes, takeValues, takeShaders] = [axes, values, shaders].map(runsOf);
  const item = (table, index) => table[index] ?? check(false, "an index is out of range");

  const byName = new Map();
  for (const [name, target, firstAxis, axisCount, firstShader, shaderCount] of programs) {
    const program = { name: item(strings, name), target: item(strings, target), axes: new Map(), stages: new Map() };
    const [ownAxes, ownShaders] = [takeAxes(firstAxis, axisCount), takeShaders(firstShader, shaderCount)];
    check(ascend(ownAxes, 1) && ascend(ownShaders, 2), "a program's records are out of order");
    let combinations = 1;
    for (const [axis, firstValue, valueCount] of ownAxes) {
      const texts = takeValues(firstValue, valueCount).map(([text]) => item(strings, text));
      program.axes.set(item(strings, axis), texts);
      combinations *= valueCount;
      check(combinations > 0 && combinations < 2 ** 32, "an axis has no values, or too many");
    }
    for (const [stage, number, format, code, reflection] of ownShaders) {
      check(number < combinations, "a variant is out of range");
      const shader = { format: item(strings, format), code: item(blobs, code), json: item(blobs, reflection) };
      inner(program.stages, item(strings, stage)).set(number, shader);
    }
    inner(byName, program.name).set(program.target, program);
  }
  return byName;
}

function readTables(bytes) {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const numberAt = (offset) => view.getUint32(offset, true);
  if (!bytes.subarray(0, MAGIC.length).every((byte, index) => byte === MAGIC[index])) {
    throw new PackError("this is not a shader pack");
  }
  if (bytes.length >= 12 && numberAt(8) > VERSION) {
    throw new PackError(`the pack has format version ${numberAt(8)}, newer than this reader's ${VERSION}`);
  }
  if (bytes.length < HEADER_SIZE || bytes.length < numberAt(16)) throw new PackError("the pack is cut short");
  check(numberAt(8) === VERSION && numberAt(16) === bytes.length, "its header is wrong");
  check(numberAt(12) === crc32(bytes.subarray(16)), "its checksum does not match");
  const tableCount = numberAt(20);
  check(tableCount >= RECORD_FIELDS.length && HEADER_SIZE + 8 * tableCount <= bytes.length, "its header is wrong");
  return RECORD_FIELDS.map((fields, table) => {
    const [offset, count] = [numberAt(HEADER_SIZE + 8 * table), numberAt(HEADER_SIZE + 8 * table + 4)];
    check(offset + 4 * fields * count <= bytes.length, "a table is out of bounds");
    const numbers = new Uint32Array(fields * count).map((_, index) => numberAt(offset + 4 * index));
    return Array.from({ length: count }, (_, row) => numbers.subarray(fields * row, fields * (row + 1)));
  });
}

function contents(bytes, spans, alignment) {
  let next = 0;
  return spans.map(([offset, size]) => {
    check(offset >= next && offset % alignment === 0 && bytes[offset + size] === 0, "its content is misplaced");
    next = offset + size + 1;
    return bytes.subarray(offset, offset + size);
  });
}

/** Each run of records starts where the last ended. */
function runsOf(table) {
  let next = 0;
  return (first, count) => {
    check(first === next && first + count <= table.length, "a run of records is misplaced");
    next += count;
    return table.slice(first, next);
  };
}

/** Strictly, by the first `keyLength` numbers of each row. */
function ascend(rows, keyLength) {
  return rows.slice(1).every((row, index) => {
    const [before, length] = [rows[index], Math.min(keyLength, row.length)];
    let at = 0;
    while (at < length && before[at] === row[at]) at++;
    return at < length && (before[at] ?? -1) < row[at];
  });
}

const CRC_TABLE = new Int32Array(256).map((_, crc) => {
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  return crc;
});

function crc32(bytes) {
  let crc = -1;
  for (let index = 0; index < bytes.length; index++) crc = (crc >>> 8) ^ CRC_TABLE[(crc ^ bytes[index]) & 255];
  return ~crc >>> 0;
}

function inner(map, key) {
  if (!map.has(key)) map.set(key, new Map());
  return map.get(key);
}

function check(condition, fault) {
  if (!condition) throw new PackError(`the pack is damaged: ${fault}`);
}

function missing(owner, kind, wanted, known) {
  throw new PackError(`${owner} has no ${kind} ${quoted(String(wanted))}; it has ${listed([...known])}`);
}

const quoted = JSON.stringify;

function listed(names) {
  const first = names.slice(0, MOST_LISTED).map((each) => quoted(each));
  return first.join(", ") + (names.length > MOST_LISTED ? " and more" : "") || "none";
}
