/* What an engine does before a skinned draw on Vulkan, up to the first call to the driver.
 *
 *     build/prepare_draw build/packs/linux.pack
 */
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "shadercc_pack.h"
#include "shaders.h"

/* NULL if it cannot be read. */
static void *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    long length = fseek(file, 0, SEEK_END) ? -1 : ftell(file);
    void *data = length < 0 ? NULL : malloc((size_t)length + 1);
    if (data) {
        rewind(file);
        *size = fread(data, 1, (size_t)length, file);
    }
    fclose(file);
    return data;
}

static size_t with_zlib(void *context, void *out, size_t out_size, const void *in, size_t in_size) {
    uLongf size = (uLongf)out_size;
    (void)context;
    return uncompress(out, &size, in, (uLong)in_size) == Z_OK ? size : 0;
}

static shadercc_pack_status print_shader(const shadercc_pack *pack, const char *stage) {
    const char *variant = PBR_VARIANT_LIGHTS_2 PBR_VARIANT_SKINNED_1;
    shadercc_pack_shader shader;
    shadercc_pack_status status = shadercc_pack_load(pack, PBR_NAME, stage, variant, "vulkan", &shader);
    if (!status) printf("%s shader: %zu bytes of %s\n", stage, shader.code_size, shader.format);
    shadercc_pack_unload(pack, &shader);
    return status;
}

/* An engine would copy these bytes to a uniform buffer. */
static void print_block(const char *name, int set, int binding, const void *block, size_t size) {
    printf("%s at set %d, binding %d:", name, set, binding);
    for (size_t offset = 0; offset < size; offset += sizeof(float)) {
        float word;
        memcpy(&word, (const char *)block + offset, sizeof word);
        printf(" %g", word);
    }
    printf("\n");
}

static void print_bindings(void) {
    pbr_Material gold = {.base_color = {1.0f, 0.72f, 0.3f}, .metallic = 1.0f, .roughness = 0.42f};
    pbr_Lights lights = {.points = {
        {.position = {-2.0f, 1.0f, 1.5f}, .range = 7.0f, .color = {7.0f, 3.0f, 1.0f}},
        {.position = {2.0f, 1.0f, 1.5f}, .range = 6.0f, .color = {1.0f, 4.0f, 7.0f}},
    }};
    print_block("material", PBR_VULKAN_MATERIAL_SET, PBR_VULKAN_MATERIAL_BINDING, &gold, sizeof gold);
    print_block("lights", PBR_VULKAN_LIGHTS_SET, PBR_VULKAN_LIGHTS_BINDING, &lights, sizeof lights);
    printf("joints at location %d, weights at %d\n", PBR_ATTRIBUTE_JOINTS, PBR_ATTRIBUTE_WEIGHTS);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: prepare_draw PACK\n");
        return 2;
    }
    size_t size = 0;
    void *data = read_file(argv[1], &size);
    if (!data) {
        perror(argv[1]);
        return 1;
    }

    shadercc_pack pack;
    shadercc_pack_status status = shadercc_pack_open_with(&pack, data, size, with_zlib, NULL);
    if (!status) status = print_shader(&pack, "vertex");
    if (!status) status = print_shader(&pack, "fragment");
    if (status) fprintf(stderr, "%s: %s\n", argv[1], shadercc_pack_message(status));
    else print_bindings();
    shadercc_pack_close(&pack);
    free(data);
    return status ? 1 : 0;
}
