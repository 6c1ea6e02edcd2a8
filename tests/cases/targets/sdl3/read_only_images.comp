#version 450
#extension GL_EXT_shader_image_load_formatted : require
#extension GL_EXT_samplerless_texture_functions : require
layout(binding = 0, r32f) readonly restrict uniform image2D first;
layout(binding = 1) readonly uniform image2D unformatted;
layout(binding = 2, r32f) uniform image2D written; // of the same type as the first
layout(binding = 3) uniform texture2D fetched; // of the type that the first becomes
layout(binding = 4, r32f) readonly uniform image2D unused;
layout(binding = 5) buffer Results { float results[]; };

float inner(readonly image2D image, int x) { return imageLoad(image, ivec2(x, 0)).x; }
float outer(readonly image2D image) { return inner(image, imageSize(image).x - 1); }

void main() {
    results[0] = imageLoad(first, ivec2(1, 2)).x;
    results[1] = outer(unformatted);
    results[2] = imageLoad(written, ivec2(2, 0)).x;
    results[3] = texelFetch(fetched, ivec2(1, 0), 0).x;
    results[4] = imageSize(first).y;
}
