/* Answers the lines that tests/support/packs.py writes. Each input has a heap block of its own exact size, so
 * that AddressSanitizer sees any read past it. */
#include "shadercc_pack.h"

#include <stdio.h>
#include <stdlib.h>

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

static void find(const shadercc_pack *pack, const char *data) {
    char *words[4];
    size_t size;
    shadercc_pack_shader shader;
    for (int index = 0; index < 4; index++) words[index] = next_word(&size, 1);
    shadercc_pack_status status = shadercc_pack_find(pack, words[0], words[1], words[2], words[3], &shader);
    if (status) {
        if (shader.code || shader.code_size) abort();
        printf("%s", shadercc_pack_message(status));
    } else {
        if (((const char *)shader.code - data) % 16) abort();
        printf("found");
        print_word(shader.format, strlen(shader.format));
        print_word(shader.code, shader.code_size);
        print_word(shader.reflection, shader.reflection_size);
    }
    for (int index = 0; index < 4; index++) free(words[index]);
}

int main(void) {
    static char line[1 << 22];
    char *data = NULL;
    shadercc_pack pack;
    shadercc_pack_open(&pack, NULL, 0);
    while (fgets(line, sizeof line, stdin)) {
        if (strcmp(strtok(line, " "), "open") == 0) {
            size_t size = 0;
            free(data);
            data = next_word(&size, 0);
            printf("%s", shadercc_pack_message(shadercc_pack_open(&pack, data, size)));
        } else {
            find(&pack, data);
        }
        putchar('\n');
    }
    free(data);
    return 0;
}
