#include "../include/ray_stages.glsl"
layout(location = 4) rayPayloadInEXT Load load;
hitAttributeEXT vec2 weights;
void main() {
    #include "../include/put_hit.glsl"
    load.sum.xy += weights;
}
