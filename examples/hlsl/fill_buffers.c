/* Writes the contents of the two buffers of chart.hlsl. Every API takes these same bytes. */

#include <stdio.h>

#include "chart.h"

static const chart_Style style = {
    .baseline = -0.75f,
    .light = {1.0f, 0.9f, 0.8f},
    .shades = {{.value = 0.5f}, {.value = 0.7f}},
    .shades_last = 0.9f, /* the last element is apart, since `haze` lies in its padding */
    .haze = 0.1f,
};

static const chart_Bar bars[] = {
    {.color = {1.0f, 0.2f, 0.1f}, .shape = {-0.875f, 0.25f, 0.75f}},
    {.color = {0.9f, 0.8f, 0.1f}, .shape = {-0.5f, 0.375f, 1.5f}},
    {.color = {0.1f, 0.8f, 0.3f}, .shape = {0.0f, 0.25f, 0.375f}},
    {.color = {0.2f, 0.4f, 1.0f}, .shape = {0.375f, 0.5f, 1.125f}},
};

static int save(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    int is_written = file && fwrite(data, size, 1, file) == 1;
    if (!file || fclose(file) != 0 || !is_written) {
        perror(path);
        return 0;
    }
    return 1;
}

int main(int count, char **arguments) {
    if (count != 3) {
        fprintf(stderr, "usage: fill_buffers STYLE_FILE BARS_FILE\n");
        return 2;
    }
    if (!save(arguments[1], &style, sizeof style) || !save(arguments[2], bars, sizeof bars)) {
        return 1;
    }
    printf("%s: register %c%d, Vulkan binding %d, WebGPU binding %d\n", arguments[1], CHART_STYLE_REGISTER_CLASS,
           CHART_STYLE_REGISTER, CHART_VULKAN_STYLE_BINDING, CHART_WGSL_STYLE_BINDING);
    printf("%s: register %c%d, Vulkan binding %d, WebGPU binding %d\n", arguments[2], CHART_BARS_REGISTER_CLASS,
           CHART_BARS_REGISTER, CHART_VULKAN_BARS_BINDING, CHART_WGSL_BARS_BINDING);
    return 0;
}
