layout(location = 0) in vec4 at; layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D albedo;
layout(binding = 1) uniform sampler2DArrayShadow shadows;
layout(binding = 100) uniform isampler1D ids; layout(set = 1, binding = 0) uniform sampler3D fetched[2];
layout(set = 1, binding = 1) buffer B { float first; vec3 rest[]; } b;
layout(push_constant) uniform P { vec3 v; } p;
layout(set = 1, binding = 2, rgba8) uniform writeonly image2D picture;
void main() {
    color = texture(albedo, at.xy) + texture(shadows, at) + texelFetch(ids, 1, 0);
    color += b.rest[1].xyzz * p.v.x;
    imageStore(picture, ivec2(gl_FragCoord.xy), texelFetch(fetched[1], ivec3(1), 0));
}
