/* Answers the lines that tests/support/packaging/packs.py writes. Each input has a heap block of its own exact size, so
 * that AddressSanitizer sees any read past it. */
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

typedef struct {
    size_t allocated, inflated; /* bytes, since the last line of "costs" */
    long live, until_failure;   /* allocations */
} Costs;

static void *allocate(void *context, size_t size) {
    Costs *costs = (Costs *)context;
    if (--costs->until_failure == 0) return NULL;
    costs->allocated += size;
    costs->live++;
    return malloc(size);
}

#define SHADERCC_PACK_ALLOCATE(context, size) allocate(context, size)
#define SHADERCC_PACK_FREE(context, memory) (((Costs *)(context))->live--, free(memory))
#include "shadercc_pack.h"

/* Refuses bytes after the stream, as the other readers do. */
static size_t with_zlib(void *context, void *out, size_t out_size, const void *in, size_t in_size) {
    uLongf size = (uLongf)out_size;
    uLong taken = (uLong)in_size;
    ((Costs *)context)->inflated += out_size;
    return uncompress2((Bytef *)out, &size, (const Bytef *)in, &taken) == Z_OK && taken == in_size ? size : 0;
}

static int digit(char character) { return character <= '9' ? character - '0' : character - 'a' + 10; }

/* The next word is "-" for NULL, or "x" and hexadecimal bytes. */
static char *next_word(size_t *size, size_t terminator) {
    const char *word = strtok(NULL, " \n");
    if (*word == '-') return NULL;
    *size = strlen(++word) / 2;
    char *bytes = (char *)malloc(*size + terminator);
    for (size_t at = 0; at < *size; at++) bytes[at] = (char)(digit(word[2 * at]) * 16 + digit(word[2 * at + 1]));
    if (terminator) bytes[*size] = 0;
    return bytes;
}

static void print_word(const void *data, size_t size) {
    const unsigned char *bytes = (const unsigned char *)data;
    if (bytes[size]) abort();
    printf(" x");
    for (size_t at = 0; at < size; at++) printf("%02x", bytes[at]);
}

static void look_up(const shadercc_pack *pack, int in_place) {
    char *words[4];
    size_t size;
    shadercc_pack_shader shader;
    for (int index = 0; index < 4; index++) words[index] = next_word(&size, 1);
    const shadercc_pack_status status =
        (in_place ? shadercc_pack_find : shadercc_pack_load)(pack, words[0], words[1], words[2], words[3], &shader);
    if (status) {
        if (shader.code || shader.code_size) abort();
        printf("%s", shadercc_pack_message(status));
    } else {
        if ((uintptr_t)shader.code % 16) abort();
        printf("found");
        print_word(shader.format, strlen(shader.format));
        print_word(shader.code, shader.code_size);
        print_word(shader.reflection, shader.reflection_size);
    }
    if (!in_place) shadercc_pack_unload(pack, &shader);
    for (int index = 0; index < 4; index++) free(words[index]);
}

int main(void) {
    static char line[1 << 22];
    char *data = NULL;
    Costs costs = {0, 0, 0, 0};
    shadercc_pack pack;
    shadercc_pack_open(&pack, NULL, 0);
    while (fgets(line, sizeof line, stdin)) {
        const char *command = strtok(line, " \n");
        if (!strncmp(command, "open", 4)) {
            size_t size = 0;
            shadercc_pack_close(&pack);
            if (costs.live) abort();
            free(data);
            data = next_word(&size, 0);
            const shadercc_pack_status status = strcmp(command, "open_with")
                ? shadercc_pack_open(&pack, data, size)
                : shadercc_pack_open_with(&pack, data, size, with_zlib, &costs);
            if (status && costs.live) abort();
            puts(shadercc_pack_message(status));
        } else if (!strcmp(command, "costs")) {
            printf("%zu %zu\n", costs.allocated, costs.inflated);
            costs.allocated = costs.inflated = 0;
        } else if (!strcmp(command, "fail")) { /* at the allocation with this number, from 1 */
            costs.until_failure = atol(strtok(NULL, " \n"));
        } else {
            look_up(&pack, !strcmp(command, "find"));
            putchar('\n');
        }
    }
    shadercc_pack_close(&pack);
    free(data);
    return costs.live != 0;
}
