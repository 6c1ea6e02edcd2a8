#include <stdio.h>

#include "shaders.h"

int main(void) {
    const shadercc_interface *d3d = quad_hlsl50_interface(QUAD_KEY_GREEN_1);
    const shadercc_host_value *base = d3d->host_values;
    printf("%s %d %s|", d3d->attributes[1].semantic, d3d->attributes[1].semantic_index, d3d->attributes[1].source_name);
    printf("%s %s %d %d %d|", base->supplies, base->stage, base->set, base->binding, base->offset);
    printf("%d %d|", QUAD_HLSL50_VERTEX_HOST_BASE_INSTANCE_BINDING, QUAD_HLSL50_VERTEX_HOST_BASE_INSTANCE_OFFSET);
    printf("%d %d|", QUAD_WGSL_GREENS_1_BINDING, QUAD_WGSL_GREENS_1_SAMPLER_BINDING);
    printf("%d %d|", QUAD_ATTRIBUTE_CORNER_COMPONENTS, QUAD_ATTRIBUTE_LEVEL_SCALAR == SHADERCC_UINT32);
    printf("%s %s %s|", QUAD_GL_RED_NEAREST_NAME, QUAD_GL_DRAW_GAINS_NAME, QUAD_GL_VERTEX_HOST_BASE_INSTANCE_NAME);
    printf("%d %d|", (int)quad_gl_interface(0)->slot_count, (int)quad_gl_interface(1)->slot_count);
    printf("%d %d", !quad_gl_interface(QUAD_KEY_GREEN_2), !quad_gl_interface(QUAD_KEY_COUNT));
    return 0;
}
