// Reads shadercc's packs, format versions 1 and 2. See docs/pack-format.md in shadercc.
//
//   const pack = await Pack.open(await (await fetch("web.pack")).arrayBuffer());
//   const { text, reflection } = await pack.load("pbr", "fragment", { LIGHTS: 4 }, "wgsl");

const MAGIC = [0x89, 0x53, 0x48, 0x50, 0x4b, 0x0d, 0x0a, 0x1a];
const [UNCOMPRESSED, COMPRESSED] = [1, 2]; // the versions
const [HEADER_SIZE, INDEX_START, TABLE_PLACE_SIZE, PIECE_SIZE] = [24, 28, 16, 8];
const TABLE_NAMES = ["strings", "blobs", "programs", "axes", "values", "shaders", "blocks"];
const FIELD_COUNTS = { [UNCOMPRESSED]: [2, 2, 6, 3, 1, 5], [COMPRESSED]: [2, 3, 6, 3, 1, 5, 3] };
const RECORD_LIMITS = [2 ** 20, 2 ** 24, 2 ** 20, 2 ** 22, 2 ** 22, 2 ** 24, 2 ** 20];
const SIZE_LIMIT = 2 ** 26; // of the index, a block and a blob, once inflated
const ALL_BLOCKS_LIMIT = 2 ** 30; // with inflateAll
const INFLATER_INPUT = 4096; // bytes at a time, so that a stream that is longer than it declares is stopped early
const CACHED_BLOCKS = 8;
const MOST_LISTED = 12;
const DECIMAL = /^-?[0-9]+(\.[0-9]+)?(e[+-]?[0-9]+)?$/;
const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** A pack that cannot be read, or a lookup that finds nothing. */
export class PackError extends Error {
  name = "PackError";
}

export class Pack {
  #programs; // by name, then by target
  #shaders;
  #strings;
  #blobs;

  /**
   * Opens any pack, from an ArrayBuffer or a view of one, which it does not copy.
   * With `inflateAll`, `find` and `for...of` work even if the pack is compressed.
   */
  static async open(buffer, { inflateAll = false } = {}) {
    const bytes = bytesOf(buffer);
    if (checkedVersion(bytes) === UNCOMPRESSED) return new this(readUncompressed(bytes));
    const contents = await readCompressed(bytes);
    const pack = new this(contents);
    if (inflateAll) await contents.blobs.inflateAll();
    return pack;
  }

  /** Opens a pack that was made without compression. */
  constructor(buffer) {
    let contents = buffer;
    if (!(contents instanceof Contents)) {
      const bytes = bytesOf(buffer);
      if (checkedVersion(bytes) === COMPRESSED) {
        throw new PackError("the pack is compressed; use `await Pack.open(buffer)`, or make it without compression");
      }
      contents = readUncompressed(bytes);
    }
    this.#programs = readPrograms(contents);
    [this.#shaders, this.#strings, this.#blobs] = [contents.tables.shaders, contents.strings, contents.blobs];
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
  async load(name, stage, variant = {}, target = undefined) {
    return this.#loaded(...this.#locate(name, stage, variant, target));
  }

  /** As `load`, without waiting, for a pack that is not compressed or was opened with `inflateAll`. */
  find(name, stage, variant = {}, target = undefined) {
    return this.#found(...this.#locate(name, stage, variant, target));
  }

  async *[Symbol.asyncIterator]() {
    for (const place of this.#places()) yield this.#loaded(...place);
  }

  *[Symbol.iterator]() {
    for (const place of this.#places()) yield this.#found(...place);
  }

  *#places() {
    for (const byTarget of this.#programs.values()) {
      for (const program of byTarget.values()) {
        for (const [first, end] of program.stages.values()) {
          for (let row = first; row < end; row++) yield [program, row];
        }
      }
    }
  }

  #locate(name, stage, variant, target) {
    if (target == null && this.targets.length > 1) {
      throw new PackError(`name one of the pack's targets: ${listed(this.targets)}`);
    }
    const program = this.#program(name, target ?? this.targets[0]);
    const rows = program.stages.get(stage) ?? missing(quoted(name), "stage", stage, program.stages.keys());
    const number = variantNumber(program, variant ?? {});
    const row = this.#shaders.search(1, number, ...rows);
    if (row < 0) {
      throw new PackError(`${quoted(name)} was not built in the variant ${quoted(variantOf(program, number))}`);
    }
    return [program, row];
  }

  async #loaded(program, row) {
    const [, , , ...blobs] = this.#shaders.record(row);
    return this.#entry(program, row, await Promise.all(blobs.map((each) => this.#blobs.load(each))));
  }

  #found(program, row) {
    const [, , , ...blobs] = this.#shaders.record(row);
    return this.#entry(program, row, blobs.map((each) => this.#blobs.get(each)));
  }

  #entry(program, row, [code, json]) {
    const [stageIndex, number, formatIndex] = this.#shaders.record(row);
    const [{ name, target }, stage, format] = [program, this.#strings[stageIndex], this.#strings[formatIndex]];
    let reflection;
    try {
      reflection = JSON.parse(UTF8.decode(json));
    } catch {
      reflection = null;
    }
    check(reflection?.stage === stage, "a shader's reflection is wrong");
    return { name, stage, variant: variantOf(program, number), target, format, code, text: textOf(code), reflection };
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

/** Null for a binary. */
function textOf(bytes) {
  try {
    return bytes.includes(0) ? null : UTF8.decode(bytes);
  } catch {
    return null;
  }
}

/** A table whose fields are read where they lie, since a pack may have millions of records. */
class Table {
  constructor(length, fieldCount, field) {
    Object.assign(this, { length, fieldCount, field });
  }

  record(row) {
    const numbers = [];
    for (let index = 0; index < this.fieldCount; index++) numbers.push(this.field(row, index));
    return numbers;
  }

  *records(first = 0, end = this.length) {
    for (let row = first; row < end; row++) yield this.record(row);
  }

  /** The row that has `wanted` in a field by which these rows are ordered, or -1. */
  search(index, wanted, first, end) {
    while (first < end) {
      const middle = (first + end) >>> 1;
      if (this.field(middle, index) === wanted) return middle;
      if (this.field(middle, index) < wanted) first = middle + 1;
      else end = middle;
    }
    return -1;
  }
}

/** What both versions hold. `blobs` has `get(index)`, and `load(index)` for a caller that can wait. */
class Contents {
  constructor(tables, strings, blobs) {
    Object.assign(this, { tables, strings, blobs });
  }
}

function readPrograms({ tables, strings }) {
  const { programs, axes, values, shaders } = tables;
  check(ascend(programs.records(), 2), "its programs are out of order");
  const [takeAxes, takeValues, takeShaders] = [axes, values, shaders].map(runsOf);
  const string = (index) => strings[index] ?? check(false, "an index is out of range");

  const byName = new Map();
  for (const [name, target, firstAxis, axisCount, firstShader, shaderCount] of programs.records()) {
    const program = { name: string(name), target: string(target), axes: new Map(), stages: new Map() };
    const [ownAxes, ownShaders] = [takeAxes(firstAxis, axisCount), takeShaders(firstShader, shaderCount)];
    check(ascend(ownAxes(), 1) && ascend(ownShaders(), 2), "a program's records are out of order");
    let combinations = 1;
    for (const [axis, firstValue, valueCount] of ownAxes()) {
      program.axes.set(string(axis), Array.from(takeValues(firstValue, valueCount)(), ([text]) => string(text)));
      combinations *= valueCount;
      check(combinations > 0 && combinations < 2 ** 32, "an axis has no values, or too many");
    }
    let row = firstShader;
    for (const [stage, number, format, code, reflection] of ownShaders()) {
      check(number < combinations, "a variant is out of range");
      check(format < strings.length && Math.max(code, reflection) < tables.blobs.length, "an index is out of range");
      if (!program.stages.has(string(stage))) program.stages.set(string(stage), [row, row]); // its first row and end
      program.stages.get(string(stage))[1] = ++row;
    }
    if (!byName.has(program.name)) byName.set(program.name, new Map());
    byName.get(program.name).set(program.target, program);
  }
  return byName;
}

function bytesOf(buffer) {
  if (typeof buffer?.byteLength !== "number") throw new TypeError("Pack takes an ArrayBuffer or a view of one");
  return ArrayBuffer.isView(buffer)
    ? new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.byteLength)
    : new Uint8Array(buffer);
}

function numberAt(bytes, offset) {
  return (bytes[offset] | (bytes[offset + 1] << 8) | (bytes[offset + 2] << 16) | (bytes[offset + 3] << 24)) >>> 0;
}

function checkedVersion(bytes) {
  if (!bytes.subarray(0, MAGIC.length).every((byte, index) => byte === MAGIC[index])) {
    throw new PackError("this is not a shader pack");
  }
  const [version, checksum, size] = [8, 12, 16].map((offset) => numberAt(bytes, offset));
  if (bytes.length >= 12 && version > COMPRESSED) {
    throw new PackError(`the pack has format version ${version}, newer than this reader's ${COMPRESSED}`);
  }
  if (bytes.length < HEADER_SIZE || bytes.length < size) throw new PackError("the pack is cut short");
  check(version >= UNCOMPRESSED && size === bytes.length, "its header is wrong");
  check(checksum === crc32(bytes.subarray(16)), "its checksum does not match");
  return version;
}

function readUncompressed(bytes) {
  const [tableCount, fieldCounts] = [numberAt(bytes, 20), FIELD_COUNTS[UNCOMPRESSED]];
  check(tableCount >= fieldCounts.length && HEADER_SIZE + 8 * tableCount <= bytes.length, "its header is wrong");
  const tables = byTableName(fieldCounts, (table, fieldCount) => {
    const [offset, count] = [0, 4].map((each) => numberAt(bytes, HEADER_SIZE + 8 * table + each));
    check(offset + 4 * fieldCount * count <= bytes.length, "a table is out of bounds");
    return new Table(count, fieldCount, (row, index) => numberAt(bytes, offset + 4 * (fieldCount * row + index)));
  });
  const [strings, blobs] = [readStrings(bytes, tables.strings), spansOf(bytes, tables.blobs, 16)];
  const get = (index) => blobs[index];
  return new Contents(tables, strings, { get, load: get });
}

async function readCompressed(bytes) {
  const [indexEnd, size] = [INDEX_START + numberAt(bytes, 20), numberAt(bytes, 24)];
  check(indexEnd <= bytes.length, "its index is out of bounds");
  checkLimit(size, SIZE_LIMIT, "bytes in its index");
  check(size >= 4, "its index is too short");
  const index = await inflated(bytes.subarray(INDEX_START, indexEnd), size);
  const [tableCount, fieldCounts] = [numberAt(index, 0), FIELD_COUNTS[COMPRESSED]];
  check(tableCount >= fieldCounts.length && 4 + TABLE_PLACE_SIZE * tableCount <= size, "its index is wrong");
  const tables = byTableName(fieldCounts, (table, fieldCount) => tableInIndex(index, table, fieldCount));
  const strings = readStrings(index, tables.strings);
  return new Contents(tables, strings, new CompressedBlobs(bytes.subarray(indexEnd), tables));
}

function byTableName(fieldCounts, read) {
  return Object.fromEntries(fieldCounts.map((fieldCount, table) => [TABLE_NAMES[table], read(table, fieldCount)]));
}

function tableInIndex(index, table, fieldCount) {
  const place = 4 + TABLE_PLACE_SIZE * table;
  const [count, widths] = [numberAt(index, place + 4), index.subarray(place + 8, place + 8 + fieldCount)];
  checkLimit(count, RECORD_LIMITS[table], TABLE_NAMES[table]);
  const starts = [numberAt(index, place)];
  for (const width of widths) starts.push(starts.at(-1) + width * count);
  check(widths.every((each) => each >= 1 && each <= 4) && starts.at(-1) <= index.length, "a table is misplaced");
  return new Table(count, fieldCount, (row, field) => {
    let number = 0;
    for (let byte = widths[field]; byte--; ) number = number * 256 + index[starts[field] + byte * count + row];
    return number;
  });
}

/** Makes a blob from the pieces in its block when it is asked for. */
class CompressedBlobs {
  #streams;
  #blobs;
  #blocks;
  #all; // every block, once inflateAll has run
  #latest = new Map(); // promises of the last few blocks, by row

  constructor(streams, { blobs, blocks }) {
    [this.#streams, this.#blobs, this.#blocks] = [streams, blobs, blocks];
    let next = 0;
    for (const [offset, size, inflatedSize] of blocks.records()) {
      checkLimit(inflatedSize, SIZE_LIMIT, "bytes in a block");
      check(offset >= next && offset + size <= streams.length && inflatedSize > 0, "a block is misplaced");
      next = offset + size;
    }
    for (const [, size] of blobs.records()) checkLimit(size, SIZE_LIMIT, "bytes in a blob");
    for (const [, , block] of blobs.records()) check(block < blocks.length, "a blob names a missing block");
  }

  async inflateAll() {
    let total = 0;
    for (const [, , inflatedSize] of this.#blocks.records()) total += inflatedSize;
    checkLimit(total, ALL_BLOCKS_LIMIT, "bytes in all of its blocks");
    const all = [];
    for (let row = 0; row < this.#blocks.length; row++) all.push(await this.#inflated(row));
    this.#all = all;
  }

  get(index) {
    if (!this.#all) {
      throw new PackError("the pack is compressed; use `await pack.load(...)`, or open it with { inflateAll: true }");
    }
    const [offset, size, row] = this.#blobs.record(index);
    return joinedPieces(this.#all[row], offset, size);
  }

  async load(index) {
    if (this.#all) return this.get(index);
    const [offset, size, row] = this.#blobs.record(index);
    const block = this.#latest.get(row) ?? this.#inflated(row);
    this.#latest.delete(row);
    this.#latest.set(row, block);
    if (this.#latest.size > CACHED_BLOCKS) this.#latest.delete(this.#latest.keys().next().value);
    return joinedPieces(await block, offset, size);
  }

  #inflated(row) {
    const [offset, size, inflatedSize] = this.#blocks.record(row);
    return inflated(this.#streams.subarray(offset, offset + size), inflatedSize);
  }
}

function joinedPieces(block, at, size) {
  const blob = new Uint8Array(size);
  for (let filled = 0; filled < size; at += PIECE_SIZE) {
    check(at + PIECE_SIZE <= block.length, "a list of pieces is out of bounds");
    const [start, length] = [numberAt(block, at), numberAt(block, at + 4)];
    check(length > 0 && length <= size - filled && start + length <= block.length, "a piece is misplaced");
    blob.set(block.subarray(start, start + length), filled);
    filled += length;
  }
  return blob;
}

async function inflated(stream, size) {
  let taken = 0;
  const pull = (controller) => {
    if (taken < stream.length) controller.enqueue(stream.slice(taken, (taken += INFLATER_INPUT)));
    else controller.close();
  };
  const reader = new ReadableStream({ pull }).pipeThrough(new DecompressionStream("deflate")).getReader();
  const content = new Uint8Array(size);
  const fault = "a stream does not inflate to the size that it declares";
  for (let filled = 0; ; ) {
    const { done, value } = await reader.read().catch(() => check(false, fault));
    if (done) {
      check(filled === size, fault);
      return content;
    }
    if (value.length > size - filled) {
      await reader.cancel().catch(() => {}); // a later fault of the stream adds nothing to this one
      check(false, fault);
    }
    content.set(value, filled);
    filled += value.length;
  }
}

function readStrings(bytes, spans) {
  const encoded = spansOf(bytes, spans, 1);
  const strings = encoded.map(textOf);
  check(!strings.includes(null) && ascend(encoded, Infinity), "its strings are wrong");
  return strings;
}

function spansOf(bytes, spans, alignment) {
  let next = 0;
  return Array.from(spans.records(), ([offset, size]) => {
    check(offset >= next && offset % alignment === 0 && bytes[offset + size] === 0, "its content is misplaced");
    next = offset + size + 1;
    return bytes.subarray(offset, offset + size);
  });
}

/** Each run of records starts where the last ended. A run is a function that returns its records. */
function runsOf(table) {
  let next = 0;
  return (first, count) => {
    check(first === next && first + count <= table.length, "a run of records is misplaced");
    next += count;
    return () => table.records(first, first + count);
  };
}

/** Strictly, by the first `keyLength` numbers of each row. */
function ascend(rows, keyLength) {
  let before;
  for (const row of rows) {
    if (before) {
      const length = Math.min(keyLength, row.length);
      let at = 0;
      while (at < length && before[at] === row[at]) at++;
      if (at === length || (before[at] ?? -1) > row[at]) return false;
    }
    before = row;
  }
  return true;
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

function check(condition, fault) {
  if (!condition) throw new PackError(`the pack is damaged: ${fault}`);
}

function checkLimit(declared, limit, unit) {
  if (declared > limit) throw new PackError(`the pack declares ${declared} ${unit}, over the limit of ${limit}`);
}

function missing(owner, kind, wanted, known) {
  throw new PackError(`${owner} has no ${kind} ${quoted(String(wanted))}; it has ${listed([...known])}`);
}

const quoted = JSON.stringify;

function listed(names) {
  const first = names.slice(0, MOST_LISTED).map((each) => quoted(each));
  return first.join(", ") + (names.length > MOST_LISTED ? " and more" : "") || "none";
}
