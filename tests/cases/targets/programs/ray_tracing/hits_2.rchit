#include "../include/ray_stages.glsl"
layout(location = 4) rayPayloadInEXT Load load;
hitAttributeEXT Bump bump;
void main() {
    #include "../include/put_hit.glsl"
    load.sum += vec3(bump.at, bump.more);
}
