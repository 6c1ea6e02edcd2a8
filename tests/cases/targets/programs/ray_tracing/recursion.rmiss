#include "../include/ray_stages.glsl"
layout(location = 4) rayPayloadInEXT Load load;
void main() { load.sum.y += 50; }
