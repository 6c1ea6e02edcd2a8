layout(set = 1, binding = 7) uniform Camera { vec2 uv; } camera;
layout(set = 0, binding = 9) uniform sampler2D idle; layout(set = 0, binding = 12) uniform sampler2D albedo;
layout(set = 0, binding = 3) buffer Results { vec4 r[]; } results;
layout(set = 0, binding = 5) readonly buffer Weights { vec4 w; } weights;
layout(set = 1, binding = 2, rgba32f) readonly uniform image2D source;
layout(set = 1, binding = 1, r32f) uniform image2D picture;
layout(push_constant) uniform P { float scale; } p;
void main() {
    results.r[1] = textureLod(albedo, camera.uv + 0.01, 0) * weights.w * p.scale + results.r.length();
    imageStore(picture, ivec2(1), imageLoad(source, ivec2(2, 1)));
}
