#version 330
struct Material { sampler2D diffuse; float gloss; };
struct Lamp { sampler2D cookie; vec3 tint; };
uniform Material material;
uniform Lamp lamps[2];
uniform bool lit = true;
in vec2 uv;
out vec4 color;
void main() {
    color = texture(material.diffuse, uv) * material.gloss;
    if (lit) color.rgb *= lamps[1].tint * texture(lamps[0].cookie, uv).r;
}
