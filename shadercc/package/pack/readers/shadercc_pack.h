/* Reads shadercc's packs, format versions 1 and 2. See docs/pack-format.md in shadercc.
 *
 * C99 or C++. It has no decompressor: the host lends it one. It has no state of its own, so threads may
 * share an open pack. Names that start with shpk_ or SHPK_ are private.
 *
 *     static size_t with_zlib(void *context, void *out, size_t out_size, const void *in, size_t in_size) {
 *         uLongf size = (uLongf)out_size;
 *         return uncompress((Bytef *)out, &size, (const Bytef *)in, (uLong)in_size) == Z_OK ? size : 0;
 *     }
 *
 *     shadercc_pack pack;
 *     shadercc_pack_shader shader = {0};
 *     shadercc_pack_status status = shadercc_pack_open_with(&pack, data, size, with_zlib, NULL);
 *     if (!status) status = shadercc_pack_load(&pack, "pbr", "vertex", "LIGHTS=4,SKINNED=1", "spirv", &shader);
 *     if (status) puts(shadercc_pack_message(status));
 *     shadercc_pack_unload(&pack, &shader);
 *     shadercc_pack_close(&pack);
 */
#ifndef SHADERCC_PACK_H
#define SHADERCC_PACK_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define SHADERCC_PACK_VERSION 2

/* The most bytes that a compressed pack may declare for its index, a block, or a shader's code or reflection. */
#define SHADERCC_PACK_SIZE_LIMIT 0x4000000u

/* To use another allocator, define both of these first. `context` is that of shadercc_pack_open_with. */
#ifndef SHADERCC_PACK_ALLOCATE
#include <stdlib.h>
#define SHADERCC_PACK_ALLOCATE(context, size) malloc(size)
#define SHADERCC_PACK_FREE(context, memory) free(memory)
#endif

#if defined(__GNUC__) || defined(__clang__)
#define SHPK_FUNCTION static inline __attribute__((unused))
#else
#define SHPK_FUNCTION static inline
#endif

typedef enum shadercc_pack_status {
    SHADERCC_PACK_OK = 0,
    SHADERCC_PACK_NOT_A_PACK = 1,
    SHADERCC_PACK_NEWER = 2,
    SHADERCC_PACK_CUT = 3,
    SHADERCC_PACK_DAMAGED = 4,
    SHADERCC_PACK_TARGET_NEEDED = 5,
    SHADERCC_PACK_UNKNOWN_NAME = 6,
    SHADERCC_PACK_UNKNOWN_TARGET = 7,
    SHADERCC_PACK_UNKNOWN_STAGE = 8,
    SHADERCC_PACK_UNKNOWN_AXIS = 9,
    SHADERCC_PACK_UNKNOWN_VALUE = 10,
    SHADERCC_PACK_MALFORMED_VARIANT = 11,
    SHADERCC_PACK_VARIANT_NOT_BUILT = 12,
    SHADERCC_PACK_COMPRESSED = 13,
    SHADERCC_PACK_OVER_LIMIT = 14,
    SHADERCC_PACK_OUT_OF_MEMORY = 15
} shadercc_pack_status;

/* Inflates one zlib stream (RFC 1950), writing at most `out_size` bytes. Returns how many it wrote, or 0 if the
 * stream is wrong or too long. Threads that share a pack call it at the same time. */
typedef size_t (*shadercc_pack_inflate)(void *context, void *out, size_t out_size, const void *in, size_t in_size);

/* Its fields are private. */
typedef struct shadercc_pack {
    const unsigned char *data; /* what has the tables and the strings: the file, or else `index` */
    uint32_t size;
    uint32_t offsets[7], counts[7];
    int has_several_targets;
    unsigned char *index; /* null unless the pack is compressed */
    const unsigned char *streams;
    uint32_t streams_size;
    shadercc_pack_inflate inflater;
    void *context;
} shadercc_pack;

/* A NUL follows the code and the reflection, and their sizes leave it out. */
typedef struct shadercc_pack_shader {
    const char *format; /* "spv", "glsl", "hlsl", "metal", "wgsl", or the native step's suffix */
    const void *code;   /* at the start of an allocation, or else as aligned as the pack's bytes are, up to 16 */
    size_t code_size;
    const char *reflection; /* JSON, which this reader does not parse */
    size_t reflection_size;
} shadercc_pack_shader;

/* Opens and checks any pack. Its bytes are not copied: they must stay, unchanged, while it is in use.
 * If it is compressed, this allocates its index. */
SHPK_FUNCTION shadercc_pack_status shadercc_pack_open_with(
    shadercc_pack *pack, const void *data, size_t size, shadercc_pack_inflate inflater, void *context);

/* Reads a shader from any pack. If the pack is compressed, this allocates the code and the reflection.
 *
 * `variant` is NULL, or settings such as "LIGHTS=4,SKINNED=1" in any order; commas may lead, trail or repeat.
 * A backslash makes the next character plain, for a ',', '=' or backslash in an axis or a value. Axes that are
 * left out take their defaults. `target` may be NULL if the pack has one. On failure, `shader` is zeroed. */
SHPK_FUNCTION shadercc_pack_status shadercc_pack_load(
    const shadercc_pack *pack, const char *name, const char *stage, const char *variant, const char *target,
    shadercc_pack_shader *shader);

/* These free what loading and opening allocated, and zero the struct. They also take what failed or is zeroed.
 * Unload a pack's shaders before closing it. */
SHPK_FUNCTION void shadercc_pack_unload(const shadercc_pack *pack, shadercc_pack_shader *shader);
SHPK_FUNCTION void shadercc_pack_close(shadercc_pack *pack);

/* These two are for a pack made without compression, and give SHADERCC_PACK_COMPRESSED for any other.
 * They allocate nothing, so there is nothing to unload or close: `shader` points into the pack's bytes. */
SHPK_FUNCTION shadercc_pack_status shadercc_pack_open(shadercc_pack *pack, const void *data, size_t size);
SHPK_FUNCTION shadercc_pack_status shadercc_pack_find(
    const shadercc_pack *pack, const char *name, const char *stage, const char *variant, const char *target,
    shadercc_pack_shader *shader);

SHPK_FUNCTION const char *shadercc_pack_message(shadercc_pack_status status) {
    switch (status) {
    case SHADERCC_PACK_OK: return "no error";
    case SHADERCC_PACK_NOT_A_PACK: return "this is not a shader pack";
    case SHADERCC_PACK_NEWER: return "the pack has a newer format version than this reader";
    case SHADERCC_PACK_CUT: return "the pack is cut short";
    case SHADERCC_PACK_DAMAGED: return "the pack is damaged";
    case SHADERCC_PACK_TARGET_NEEDED: return "the pack has several targets; name one";
    case SHADERCC_PACK_UNKNOWN_NAME: return "the pack has no such name";
    case SHADERCC_PACK_UNKNOWN_TARGET: return "the shader has no such target";
    case SHADERCC_PACK_UNKNOWN_STAGE: return "the shader has no such stage";
    case SHADERCC_PACK_UNKNOWN_AXIS: return "the shader has no such axis";
    case SHADERCC_PACK_UNKNOWN_VALUE: return "the axis has no such value";
    case SHADERCC_PACK_MALFORMED_VARIANT: return "a variant is AXIS=VALUE,AXIS=VALUE with each axis once";
    case SHADERCC_PACK_VARIANT_NOT_BUILT: return "the shader was not built in that variant";
    case SHADERCC_PACK_COMPRESSED:
        return "the pack is compressed; use shadercc_pack_open_with and shadercc_pack_load, "
               "or make it without compression";
    case SHADERCC_PACK_OVER_LIMIT: return "the pack declares a size that is over the limit";
    case SHADERCC_PACK_OUT_OF_MEMORY: return "there is not enough memory";
    }
    return "unknown status";
}

/* Records */

enum {
    shpk_strings,
    shpk_blobs,
    shpk_programs,
    shpk_axes,
    shpk_values,
    shpk_shaders,
    shpk_blocks, /* only in a compressed pack */
    shpk_table_count
};
enum { shpk_header_size = 24, shpk_index_start = 28, shpk_table_place_size = 16, shpk_piece_size = 8 };

typedef struct { uint32_t offset, size; } shpk_span;
typedef struct { uint32_t offset, size, block; } shpk_blob;
typedef struct { uint32_t offset, size, inflated_size; } shpk_block;
typedef struct { uint32_t name, target, first_axis, axis_count, first_shader, shader_count; } shpk_program;
typedef struct { uint32_t name, first_value, value_count; } shpk_axis;
typedef struct { uint32_t stage, variant, format, code, reflection; } shpk_shader;

SHPK_FUNCTION uint32_t shpk_u32(const unsigned char *at) {
    return (uint32_t)at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

SHPK_FUNCTION size_t shpk_field_count(const shadercc_pack *pack, int table) {
    static const unsigned char counts[shpk_table_count] = {2, 3, 6, 3, 1, 5, 3};
    return table == shpk_blobs && !pack->index ? 2 : counts[table];
}

/* A table's entry at the start of the index: its offset, its number of records, and its fields' widths. */
SHPK_FUNCTION const unsigned char *shpk_table_place(const shadercc_pack *pack, int table) {
    return pack->index + 4 + shpk_table_place_size * table;
}

SHPK_FUNCTION uint32_t shpk_field(const shadercc_pack *pack, int table, uint32_t row, size_t field) {
    const unsigned char *at = pack->data + pack->offsets[table];
    if (!pack->index) return shpk_u32(at + 4 * (shpk_field_count(pack, table) * row + field));

    const unsigned char *widths = shpk_table_place(pack, table) + 8;
    const size_t count = pack->counts[table];
    uint32_t number = 0;
    for (size_t before = 0; before < field; before++) at += widths[before] * count;
    for (size_t byte = 0; byte < widths[field]; byte++) number |= (uint32_t)at[byte * count + row] << 8 * byte;
    return number;
}

/* Reads a row into its table's struct, one of those above. */
SHPK_FUNCTION void shpk_read(const shadercc_pack *pack, int table, uint32_t row, void *record) {
    for (size_t field = 0; field < shpk_field_count(pack, table); field++) {
        uint32_t number = shpk_field(pack, table, row, field);
        memcpy((unsigned char *)record + 4 * field, &number, 4);
    }
}

SHPK_FUNCTION const char *shpk_string(const shadercc_pack *pack, uint32_t index) {
    return (const char *)pack->data + shpk_field(pack, shpk_strings, index, 0);
}

/* Programs and shaders are in order of their first two fields. */
SHPK_FUNCTION uint64_t shpk_key(const shadercc_pack *pack, int table, uint32_t row) {
    return (uint64_t)shpk_field(pack, table, row, 0) << 32 | shpk_field(pack, table, row, 1);
}

/* Opening. Once these checks pass, every index and offset that a lookup follows is in bounds. */

SHPK_FUNCTION uint32_t shpk_crc32(const unsigned char *data, size_t size) {
    uint32_t table[4][256], crc; /* four bytes a step; on the stack, so that there is nothing to initialise */
    for (uint32_t byte = 0; byte < 256; byte++) {
        crc = byte;
        for (int bit = 0; bit < 32; bit++) {
            crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320u : 0);
            table[bit / 8][byte] = crc;
        }
    }
    for (crc = 0xFFFFFFFFu; size >= 4; data += 4, size -= 4) {
        crc ^= shpk_u32(data);
        crc = table[3][crc & 255] ^ table[2][crc >> 8 & 255] ^ table[1][crc >> 16 & 255] ^ table[0][crc >> 24];
    }
    for (; size; data++, size--) crc = crc >> 8 ^ table[0][(crc ^ *data) & 255];
    return ~crc;
}

SHPK_FUNCTION int shpk_locate_tables(shadercc_pack *pack) {
    uint64_t count = shpk_u32(pack->data + 20);
    if (count < shpk_blocks || shpk_header_size + 8 * count > pack->size) return 0;
    for (int table = 0; table < shpk_blocks; table++) {
        const unsigned char *place = pack->data + shpk_header_size + 8 * table;
        pack->offsets[table] = shpk_u32(place);
        pack->counts[table] = shpk_u32(place + 4);
        const uint64_t table_size = (uint64_t)pack->counts[table] * 4 * shpk_field_count(pack, table);
        if (pack->offsets[table] + table_size > pack->size) return 0;
    }
    return 1;
}

SHPK_FUNCTION int shpk_check_spans(const shadercc_pack *pack, int table, uint32_t alignment) {
    uint64_t next = 0;
    for (uint32_t row = 0; row < pack->counts[table]; row++) {
        shpk_span span;
        shpk_read(pack, table, row, &span);
        if (span.offset < next || span.offset % alignment) return 0;
        next = (uint64_t)span.offset + span.size + 1;
        if (next > pack->size || pack->data[next - 1]) return 0;
    }
    return 1;
}

/* The size of the UTF-8 text before the first NUL or fault. */
SHPK_FUNCTION size_t shpk_text_size(const unsigned char *text) {
    static const uint32_t smallest[4] = {1, 0x80, 0x800, 0x10000};
    for (size_t size = 0;;) {
        uint32_t point = text[size];
        size_t more = point < 0x80 ? 0 : point < 0xE0 ? 1 : point < 0xF0 ? 2 : 3;
        if (more && (point < 0xC0 || point > 0xF4)) return size;
        if (more) point &= 0x3Fu >> more;
        for (size_t at = 1; at <= more; at++) {
            if ((text[size + at] & 0xC0) != 0x80) return size;
            point = point << 6 | (text[size + at] & 0x3Fu);
        }
        if (point < smallest[more] || point > 0x10FFFF || (point >= 0xD800 && point < 0xE000)) return size;
        size += 1 + more;
    }
}

SHPK_FUNCTION int shpk_check_strings(const shadercc_pack *pack) {
    if (!shpk_check_spans(pack, shpk_strings, 1)) return 0;
    for (uint32_t row = 0; row < pack->counts[shpk_strings]; row++) {
        shpk_span span;
        shpk_read(pack, shpk_strings, row, &span);
        if (shpk_text_size(pack->data + span.offset) != span.size) return 0;
        if (row && strcmp(shpk_string(pack, row - 1), shpk_string(pack, row)) >= 0) return 0;
    }
    return 1;
}

/* Each run of a table's records starts where the last ended, which `next` has for each table. */
SHPK_FUNCTION int shpk_take_run(
    const shadercc_pack *pack, int table, uint32_t first, uint32_t count, uint32_t *next) {
    if (first != next[table] || count > pack->counts[table] - first) return 0;
    next[table] += count;
    return 1;
}

/* Returns how many combinations the axes have, or 0 if they are wrong. */
SHPK_FUNCTION uint64_t shpk_check_axes(
    const shadercc_pack *pack, const shpk_program *program, uint32_t *next) {
    const uint32_t strings = pack->counts[shpk_strings], first = program->first_axis;
    uint64_t combinations = 1;
    if (!shpk_take_run(pack, shpk_axes, first, program->axis_count, next)) return 0;
    for (uint32_t row = first; row < first + program->axis_count; row++) {
        shpk_axis axis;
        shpk_read(pack, shpk_axes, row, &axis);
        combinations *= axis.value_count;
        if (axis.name >= strings || combinations > 0xFFFFFFFFu) return 0;
        if (row > first && shpk_field(pack, shpk_axes, row - 1, 0) >= axis.name) return 0;
        if (!shpk_take_run(pack, shpk_values, axis.first_value, axis.value_count, next)) return 0;
        for (uint32_t value = 0; value < axis.value_count; value++)
            if (shpk_field(pack, shpk_values, axis.first_value + value, 0) >= strings) return 0;
    }
    return combinations;
}

SHPK_FUNCTION int shpk_follows(const shadercc_pack *pack, int table, uint32_t first, uint32_t row) {
    return row == first || shpk_key(pack, table, row - 1) < shpk_key(pack, table, row);
}

SHPK_FUNCTION int shpk_check_shaders(
    const shadercc_pack *pack, const shpk_program *program, uint64_t combinations, uint32_t *next) {
    const uint32_t strings = pack->counts[shpk_strings], blobs = pack->counts[shpk_blobs];
    const uint32_t first = program->first_shader;
    if (!shpk_take_run(pack, shpk_shaders, first, program->shader_count, next)) return 0;
    for (uint32_t row = first; row < first + program->shader_count; row++) {
        shpk_shader shader;
        shpk_read(pack, shpk_shaders, row, &shader);
        if (shader.stage >= strings || shader.format >= strings) return 0;
        if (shader.code >= blobs || shader.reflection >= blobs) return 0;
        if (shader.variant >= combinations || !shpk_follows(pack, shpk_shaders, first, row)) return 0;
    }
    return 1;
}

SHPK_FUNCTION int shpk_check_programs(shadercc_pack *pack) {
    const uint32_t strings = pack->counts[shpk_strings];
    uint32_t next[shpk_table_count] = {0};
    for (uint32_t row = 0; row < pack->counts[shpk_programs]; row++) {
        shpk_program program;
        shpk_read(pack, shpk_programs, row, &program);
        if (program.name >= strings || program.target >= strings) return 0;
        if (!shpk_follows(pack, shpk_programs, 0, row)) return 0;
        const uint64_t combinations = shpk_check_axes(pack, &program, next);
        if (!combinations || !shpk_check_shaders(pack, &program, combinations, next)) return 0;
        pack->has_several_targets |= program.target != shpk_field(pack, shpk_programs, 0, 1);
    }
    return 1;
}

/* `size` is not 0, and is within the limit. On failure, nothing stays allocated. */
SHPK_FUNCTION shadercc_pack_status shpk_inflate(
    const shadercc_pack *pack, const unsigned char *stream, size_t stream_size, size_t size, unsigned char **out) {
    unsigned char *memory = (unsigned char *)SHADERCC_PACK_ALLOCATE(pack->context, size);
    if (!memory) return SHADERCC_PACK_OUT_OF_MEMORY;
    if (pack->inflater(pack->context, memory, size, stream, stream_size) != size) {
        SHADERCC_PACK_FREE(pack->context, memory);
        return SHADERCC_PACK_DAMAGED;
    }
    *out = memory;
    return SHADERCC_PACK_OK;
}

/* Makes `data` the index, in place of the file. */
SHPK_FUNCTION shadercc_pack_status shpk_inflate_index(shadercc_pack *pack) {
    const uint32_t stream_size = shpk_u32(pack->data + 20);
    if (shpk_index_start + (uint64_t)stream_size > pack->size) return SHADERCC_PACK_DAMAGED;
    const uint32_t size = shpk_u32(pack->data + 24);
    if (size > SHADERCC_PACK_SIZE_LIMIT) return SHADERCC_PACK_OVER_LIMIT;
    if (size < 4) return SHADERCC_PACK_DAMAGED;
    const unsigned char *stream = pack->data + shpk_index_start;
    const shadercc_pack_status status = shpk_inflate(pack, stream, stream_size, size, &pack->index);
    pack->streams = stream + stream_size;
    pack->streams_size = pack->size - shpk_index_start - stream_size;
    pack->data = pack->index;
    pack->size = size;
    return status;
}

SHPK_FUNCTION shadercc_pack_status shpk_locate_tables_in_index(shadercc_pack *pack) {
    static const unsigned char limit_bits[shpk_table_count] = {20, 24, 20, 22, 22, 24, 20};
    const uint64_t count = shpk_u32(pack->index);
    if (count < shpk_table_count || 4 + shpk_table_place_size * count > pack->size) return SHADERCC_PACK_DAMAGED;
    for (int table = 0; table < shpk_table_count; table++) {
        const unsigned char *place = shpk_table_place(pack, table), *widths = place + 8;
        uint64_t end = pack->offsets[table] = shpk_u32(place);
        pack->counts[table] = shpk_u32(place + 4);
        if (pack->counts[table] > (uint32_t)1 << limit_bits[table]) return SHADERCC_PACK_OVER_LIMIT;
        for (size_t field = 0; field < shpk_field_count(pack, table); field++) {
            if (widths[field] < 1 || widths[field] > 4) return SHADERCC_PACK_DAMAGED;
            end += (uint64_t)widths[field] * pack->counts[table];
        }
        if (end > pack->size) return SHADERCC_PACK_DAMAGED;
    }
    return SHADERCC_PACK_OK;
}

SHPK_FUNCTION shadercc_pack_status shpk_check_blocks_and_blobs(const shadercc_pack *pack) {
    uint64_t next = 0;
    for (uint32_t row = 0; row < pack->counts[shpk_blocks]; row++) {
        shpk_block block;
        shpk_read(pack, shpk_blocks, row, &block);
        if (block.inflated_size > SHADERCC_PACK_SIZE_LIMIT) return SHADERCC_PACK_OVER_LIMIT;
        if (block.offset < next || !block.inflated_size) return SHADERCC_PACK_DAMAGED;
        next = (uint64_t)block.offset + block.size;
        if (next > pack->streams_size) return SHADERCC_PACK_DAMAGED;
    }
    shadercc_pack_status status = SHADERCC_PACK_OK;
    for (uint32_t row = 0; row < pack->counts[shpk_blobs]; row++) {
        if (shpk_field(pack, shpk_blobs, row, 1) > SHADERCC_PACK_SIZE_LIMIT) return SHADERCC_PACK_OVER_LIMIT;
        if (shpk_field(pack, shpk_blobs, row, 2) >= pack->counts[shpk_blocks]) status = SHADERCC_PACK_DAMAGED;
    }
    return status;
}

SHPK_FUNCTION shadercc_pack_status shpk_check_header(const unsigned char *bytes, size_t size) {
    if (size && (!bytes || memcmp(bytes, "\x89SHPK\r\n\x1a", size < 8 ? size : 8))) return SHADERCC_PACK_NOT_A_PACK;
    if (size >= 12 && shpk_u32(bytes + 8) > SHADERCC_PACK_VERSION) return SHADERCC_PACK_NEWER;
    if (size < shpk_header_size || size < shpk_u32(bytes + 16)) return SHADERCC_PACK_CUT;
    if (!shpk_u32(bytes + 8) || shpk_u32(bytes + 16) != size) return SHADERCC_PACK_DAMAGED;
    return shpk_u32(bytes + 12) == shpk_crc32(bytes + 16, size - 16) ? SHADERCC_PACK_OK : SHADERCC_PACK_DAMAGED;
}

/* Shares no code that allocates, so a program that calls only this and shadercc_pack_find links no allocator. */
SHPK_FUNCTION shadercc_pack_status shadercc_pack_open(shadercc_pack *pack, const void *data, size_t size) {
    memset(pack, 0, sizeof *pack); /* a lookup in a pack that failed to open finds nothing */
    shadercc_pack_status status = shpk_check_header((const unsigned char *)data, size);
    if (status) return status;
    shadercc_pack opened = *pack;
    opened.data = (const unsigned char *)data;
    opened.size = (uint32_t)size;
    if (shpk_u32(opened.data + 8) != 1) return SHADERCC_PACK_COMPRESSED;
    if (!shpk_locate_tables(&opened) || !shpk_check_strings(&opened) || !shpk_check_spans(&opened, shpk_blobs, 16)
        || !shpk_check_programs(&opened))
        return SHADERCC_PACK_DAMAGED;
    *pack = opened;
    return SHADERCC_PACK_OK;
}

SHPK_FUNCTION shadercc_pack_status shadercc_pack_open_with(
    shadercc_pack *pack, const void *data, size_t size, shadercc_pack_inflate inflater, void *context) {
    shadercc_pack_status status = shadercc_pack_open(pack, data, size);
    if (status != SHADERCC_PACK_COMPRESSED || !inflater) return status;
    pack->data = (const unsigned char *)data;
    pack->size = (uint32_t)size;
    pack->inflater = inflater;
    pack->context = context;
    status = shpk_inflate_index(pack);
    if (!status) status = shpk_locate_tables_in_index(pack);
    if (!status) status = shpk_check_strings(pack) ? shpk_check_blocks_and_blobs(pack) : SHADERCC_PACK_DAMAGED;
    if (!status && !shpk_check_programs(pack)) status = SHADERCC_PACK_DAMAGED;
    if (status) shadercc_pack_close(pack);
    return status;
}

SHPK_FUNCTION void shadercc_pack_close(shadercc_pack *pack) {
    if (pack->index) SHADERCC_PACK_FREE(pack->context, pack->index);
    memset(pack, 0, sizeof *pack);
}

/* Lookup */

/* Returns a string's index, or an index that no record has. */
SHPK_FUNCTION uint32_t shpk_find_string(const shadercc_pack *pack, const char *text) {
    uint32_t low = 0, high = text ? pack->counts[shpk_strings] : 0;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        const int order = strcmp(shpk_string(pack, middle), text);
        if (order == 0) return middle;
        if (order < 0) low = middle + 1;
        else high = middle;
    }
    return 0xFFFFFFFFu;
}

/* Narrows a run of records, which is in order of `field`, to those that have `wanted` in it. */
SHPK_FUNCTION int shpk_narrow(
    const shadercc_pack *pack, int table, size_t field, uint32_t wanted, uint32_t *first, uint32_t *count) {
    uint32_t bounds[2];
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t low = *first, high = *first + *count;
        while (low < high) {
            const uint32_t middle = low + (high - low) / 2;
            if (shpk_field(pack, table, middle, field) < (uint64_t)wanted + side) low = middle + 1;
            else high = middle;
        }
        bounds[side] = low;
    }
    *first = bounds[0];
    *count = bounds[1] - bounds[0];
    return *count != 0;
}

/* The first of `stops` in a variant's text that no backslash escapes, or else its end. */
SHPK_FUNCTION const char *shpk_skip_to(const char *text, const char *stops) {
    while (*text && !strchr(stops, *text)) text += *text == '\\' && text[1] ? 2 : 1;
    return text;
}

/* Whether a variant's text, up to `stop` or its end, spells one of the pack's strings. */
SHPK_FUNCTION int shpk_spells(const shadercc_pack *pack, const char *text, char stop, uint32_t index) {
    const char *plain = shpk_string(pack, index);
    for (; *text && *text != stop; text++, plain++) {
        if (*text == '\\' && text[1]) text++;
        if (*text != *plain) return 0;
    }
    return !*plain;
}

/* Counts the settings, or only those of one axis; `value` is then the last one's. Returns -1 if one has no '='. */
SHPK_FUNCTION ptrdiff_t shpk_count_settings(
    const shadercc_pack *pack, const char *text, const shpk_axis *axis, const char **value) {
    ptrdiff_t count = 0;
    for (text += strspn(text, ","); *text; text += strspn(text, ",")) {
        const char *equals = shpk_skip_to(text, ",=");
        if (*equals != '=') return -1;
        if (!axis || shpk_spells(pack, text, '=', axis->name)) {
            *value = equals + 1;
            count++;
        }
        text = shpk_skip_to(equals, ",");
    }
    return count;
}

SHPK_FUNCTION shadercc_pack_status shpk_variant_number(
    const shadercc_pack *pack, const shpk_program *program, const char *text, uint32_t *number) {
    const char *value = "";
    ptrdiff_t unknown = shpk_count_settings(pack, text, NULL, &value);
    if (unknown < 0) return SHADERCC_PACK_MALFORMED_VARIANT;
    for (uint32_t row = 0; row < program->axis_count; row++) {
        shpk_axis axis;
        shpk_read(pack, shpk_axes, program->first_axis + row, &axis);
        const ptrdiff_t given = shpk_count_settings(pack, text, &axis, &value);
        if (given > 1) return SHADERCC_PACK_MALFORMED_VARIANT;
        uint32_t digit = 0;
        while (given && !shpk_spells(
                   pack, value, ',', shpk_field(pack, shpk_values, axis.first_value + digit, 0)))
            if (++digit == axis.value_count) return SHADERCC_PACK_UNKNOWN_VALUE;
        *number = *number * axis.value_count + digit;
        unknown -= given;
    }
    return unknown ? SHADERCC_PACK_UNKNOWN_AXIS : SHADERCC_PACK_OK;
}

SHPK_FUNCTION shadercc_pack_status shpk_find_record(
    const shadercc_pack *pack, const char *name, const char *stage, const char *variant, const char *target,
    shpk_shader *found) {
    const int programs = shpk_programs, shaders = shpk_shaders;
    uint32_t row = 0, count = pack->counts[programs], number = 0;
    if (!target && pack->has_several_targets) return SHADERCC_PACK_TARGET_NEEDED;
    if (!shpk_narrow(pack, programs, 0, shpk_find_string(pack, name), &row, &count))
        return SHADERCC_PACK_UNKNOWN_NAME;
    if (target && !shpk_narrow(pack, programs, 1, shpk_find_string(pack, target), &row, &count))
        return SHADERCC_PACK_UNKNOWN_TARGET;

    shpk_program program;
    shpk_read(pack, programs, row, &program);
    row = program.first_shader;
    count = program.shader_count;
    if (!shpk_narrow(pack, shaders, 0, shpk_find_string(pack, stage), &row, &count))
        return SHADERCC_PACK_UNKNOWN_STAGE;
    const shadercc_pack_status status = shpk_variant_number(pack, &program, variant ? variant : "", &number);
    if (status) return status;
    if (!shpk_narrow(pack, shaders, 1, number, &row, &count)) return SHADERCC_PACK_VARIANT_NOT_BUILT;
    shpk_read(pack, shaders, row, found);
    return SHADERCC_PACK_OK;
}

SHPK_FUNCTION shadercc_pack_status shadercc_pack_find(
    const shadercc_pack *pack, const char *name, const char *stage, const char *variant, const char *target,
    shadercc_pack_shader *shader) {
    shpk_shader found;
    memset(shader, 0, sizeof *shader);
    const shadercc_pack_status status = shpk_find_record(pack, name, stage, variant, target, &found);
    if (status) return status;
    if (pack->index) return SHADERCC_PACK_COMPRESSED;
    shader->format = shpk_string(pack, found.format);
    shader->code = pack->data + shpk_field(pack, shpk_blobs, found.code, 0);
    shader->code_size = shpk_field(pack, shpk_blobs, found.code, 1);
    shader->reflection = (const char *)pack->data + shpk_field(pack, shpk_blobs, found.reflection, 0);
    shader->reflection_size = shpk_field(pack, shpk_blobs, found.reflection, 1);
    return SHADERCC_PACK_OK;
}

/* Loading from a compressed pack */

/* Copies a blob's pieces out of its inflated block, and adds a NUL. Returns whether they were in bounds. */
SHPK_FUNCTION int shpk_join_pieces(const unsigned char *block, uint32_t size, shpk_blob blob, unsigned char *out) {
    for (uint64_t at = blob.offset; blob.size; at += shpk_piece_size) {
        if (at + shpk_piece_size > size) return 0;
        const uint32_t start = shpk_u32(block + at), length = shpk_u32(block + at + 4);
        if (!length || length > blob.size || (uint64_t)start + length > size) return 0;
        memcpy(out, block + start, length);
        out += length;
        blob.size -= length;
    }
    *out = 0;
    return 1;
}

SHPK_FUNCTION shadercc_pack_status shpk_load_blob(const shadercc_pack *pack, uint32_t row, unsigned char *out) {
    shpk_blob blob = {0, 0, 0};
    shpk_block block;
    unsigned char *inflated = NULL;
    shpk_read(pack, shpk_blobs, row, &blob);
    shpk_read(pack, shpk_blocks, blob.block, &block);
    const shadercc_pack_status status =
        shpk_inflate(pack, pack->streams + block.offset, block.size, block.inflated_size, &inflated);
    if (status) return status;
    const int is_whole = shpk_join_pieces(inflated, block.inflated_size, blob, out);
    SHADERCC_PACK_FREE(pack->context, inflated);
    return is_whole ? SHADERCC_PACK_OK : SHADERCC_PACK_DAMAGED;
}

SHPK_FUNCTION shadercc_pack_status shadercc_pack_load(
    const shadercc_pack *pack, const char *name, const char *stage, const char *variant, const char *target,
    shadercc_pack_shader *shader) {
    if (!pack->index) return shadercc_pack_find(pack, name, stage, variant, target, shader);
    shpk_shader found;
    memset(shader, 0, sizeof *shader);
    shadercc_pack_status status = shpk_find_record(pack, name, stage, variant, target, &found);
    if (status) return status;

    const size_t code_size = shpk_field(pack, shpk_blobs, found.code, 1);
    const size_t reflection_size = shpk_field(pack, shpk_blobs, found.reflection, 1);
    unsigned char *code = (unsigned char *)SHADERCC_PACK_ALLOCATE(pack->context, code_size + reflection_size + 2);
    if (!code) return SHADERCC_PACK_OUT_OF_MEMORY;
    status = shpk_load_blob(pack, found.code, code);
    if (!status) status = shpk_load_blob(pack, found.reflection, code + code_size + 1);
    if (status) {
        SHADERCC_PACK_FREE(pack->context, code);
        return status;
    }
    shader->format = shpk_string(pack, found.format);
    shader->code = code;
    shader->code_size = code_size;
    shader->reflection = (const char *)code + code_size + 1;
    shader->reflection_size = reflection_size;
    return SHADERCC_PACK_OK;
}

SHPK_FUNCTION void shadercc_pack_unload(const shadercc_pack *pack, shadercc_pack_shader *shader) {
    if (pack->index && shader->code) SHADERCC_PACK_FREE(pack->context, (void *)(uintptr_t)shader->code);
    memset(shader, 0, sizeof *shader);
}

#endif
