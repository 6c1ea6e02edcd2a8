// Turns values into bytes, as a shader's reflection lays them out.

export const ARRAYS = { float32: Float32Array, int32: Int32Array, uint32: Uint32Array };

export function required(values, name) {
  if (!(name in values)) throw new Error(`the scene has nothing for ${name}`);
  return values[name];
}

function write(bytes, member, value, offset, depth = 0) {
  const { type, array_strides, matrix_stride, row_major } = member;
  if (depth < type.array.length) {
    value.forEach((each, i) => write(bytes, member, each, offset + i * array_strides[depth], depth + 1));
  } else if (type.scalar === "struct") {
    writeMembers(bytes, member.members, value, offset);
  } else {
    const words = new ARRAYS[type.scalar](bytes);
    const [columnStep, rowStep] = row_major ? [4, matrix_stride] : [matrix_stride ?? 0, 4];
    (type.columns > 1 ? value : [[value].flat()]).forEach((column, x) =>
      column.forEach((number, y) => (words[(offset + x * columnStep + y * rowStep) / 4] = number)),
    );
  }
}

function writeMembers(bytes, members, values, offset) {
  for (const member of members) write(bytes, member, required(values, member.name), offset + member.offset);
}

export function blockBytes(block, values) {
  const bytes = new ArrayBuffer(Math.ceil(block.size / 16) * 16);
  writeMembers(bytes, block.members, values, 0);
  return bytes;
}

export const storageSize = (block, count) => block.size + count * block.members.at(-1).array_strides[0];

export const vertexInputs = (reflection) => reflection.inputs.filter((input) => !input.builtin);
