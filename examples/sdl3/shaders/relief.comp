#version 450
// Colours a height map by bands, lights it, and counts the texels of each band.

layout(local_size_x = 8, local_size_y = 8) in;

// The numbers are those of a Vulkan program. bindings="sdl3" moves them to where SDL wants them.
layout(binding = 0) buffer Census { uint counts[4]; } census;
layout(binding = 1, rgba8) writeonly uniform image2D relief;
layout(binding = 2) uniform Sun { vec2 direction; float ambient; } sun;
layout(binding = 3) readonly buffer Bands { vec4 colors[4]; } bands;
layout(binding = 4, r32f) readonly uniform image2D heights;

float height_at(ivec2 at) {
    return imageLoad(heights, at % imageSize(heights)).x;
}

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    float height = height_at(at);
    vec2 slope = vec2(height_at(at + ivec2(1, 0)), height_at(at + ivec2(0, 1))) - height;
    int band = min(int(height * 4.0), 3);
    imageStore(relief, at, vec4(bands.colors[band].rgb * (sun.ambient + dot(slope, sun.direction)), 1.0));
    atomicAdd(census.counts[band], 1u);
}
