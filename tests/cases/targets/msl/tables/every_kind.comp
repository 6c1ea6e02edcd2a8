#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 2) in; layout(binding = 0) buffer Results { vec4 results[]; };
layout(binding = 1) uniform sampler2D combined[]; layout(set = 1, binding = 0) uniform texture2D images[];
layout(set = 1, binding = 1) uniform sampler samplers[];
layout(set = 1, binding = 2) buffer Lists { uint head; float rest[]; } lists[];
layout(set = 2, binding = 0) uniform Blocks { vec4 v; } blocks[];
layout(set = 2, binding = 1, r32f) uniform image2D written[];
vec4 look(uint i) {
    return textureLod(combined[nonuniformEXT(i)], vec2(0.3), 0) + blocks[nonuniformEXT(i)].v
        + textureLod(nonuniformEXT(sampler2D(images[nonuniformEXT(1 - i)], samplers[nonuniformEXT(i)])), vec2(0.6), 0);
}
void main() {
    uint i = gl_LocalInvocationIndex;
    results[i] = look(i) + lists[nonuniformEXT(i)].rest.length();
    atomicAdd(lists[nonuniformEXT(i)].head, i + 1); lists[nonuniformEXT(i)].rest[1] = i;
    imageStore(written[nonuniformEXT(i)], ivec2(1), vec4(i));
}
