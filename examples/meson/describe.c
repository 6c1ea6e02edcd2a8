/* Prints what an OpenGL host would set for the sprite program. All of it comes from the generated header. */
#include <stdio.h>

#include "shaders.h"

int main(void) {
    const shadercc_interface *sprite = sprite_webgl2_interface(SPRITE_KEY_TONED_1);
    for (size_t i = 0; i < sprite->attribute_count; i++) {
        const shadercc_attribute *each = &sprite->attributes[i];
        printf("%s: %d components at location %d\n", each->name, each->type.components, each->location);
    }
    printf("%s: %d bytes at binding %d\n", SPRITE_WEBGL2_CAMERA_NAME, (int)sizeof(sprite_Camera),
           SPRITE_WEBGL2_CAMERA_BINDING);
    printf("%s: texture unit %d\n", SPRITE_WEBGL2_ALBEDO_NAME, SPRITE_WEBGL2_ALBEDO_BINDING);
    return 0;
}
