#version 330
struct Material { sampler2D diffuse; vec3 tint; bvec2 mirrors; };
struct Light { float power; sampler2D shadow; ivec2 cell; };
uniform Material material;
uniform Light lights[2];
uniform sampler2D layers[2];
uniform bool lit;
uniform uint steps[3];
uniform float scale;
layout(std140) uniform Camera { vec3 eye; float zoom; mat3 lens; };
in vec2 uv;
out vec4 colour;
void main() {
    colour = texture(material.diffuse, mix(uv, -uv, material.mirrors)) * vec4(material.tint, scale);
    colour += texture(layers[0], uv) - 0.5 * texture(layers[1], uv);
    if (lit) {
        colour += texture(lights[0].shadow, uv) * lights[0].power + vec4(lights[1].cell, zoom, steps[2]);
        colour -= texture(lights[1].shadow, uv) * lights[1].power;
    }
}
