/* Writes the buffer that takes the place of the pinwheel's glUniform calls on Vulkan, Direct3D, Metal and WebGPU. */

#include <stdio.h>

#include "shaders.h"

int main(int count, char **arguments) {
    if (count != 2) {
        fprintf(stderr, "usage: fill_uniforms FILE\n");
        return 2;
    }

    pinwheel_Uniforms uniforms = pinwheel_Uniforms_initial(); /* as after glLinkProgram */
    uniforms.angle = 0.3f; /* was glUniform1f(glGetUniformLocation(program, "angle"), 0.3f) */

    FILE *file = fopen(arguments[1], "wb");
    int is_written = file && fwrite(&uniforms, sizeof uniforms, 1, file) == 1;
    if (!file || fclose(file) != 0 || !is_written) {
        perror(arguments[1]);
        return 1;
    }
    printf("%d blades; on Vulkan, set %d and binding %d\n", (int)uniforms.blades, PINWHEEL_VULKAN_UNIFORMS_SET,
           PINWHEEL_VULKAN_UNIFORMS_BINDING);
    return 0;
}
