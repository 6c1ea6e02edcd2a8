#include <shadercc_pack.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
int main(void) {
    FILE *file = fopen("out/a.pack", "rb");
    size_t size = (size_t)lseek(fileno(file), 0, SEEK_END);
    shadercc_pack pack;
    shadercc_pack_shader shader;
    const void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
    if (shadercc_pack_open(&pack, data, size)) return 1;
    if (shadercc_pack_find(&pack, "fx/k.spvasm", "compute", NULL, NULL, &shader)) return 2;
    printf("%s %08x", shader.format, *(const uint32_t *)shader.code);
    return 0;
}
