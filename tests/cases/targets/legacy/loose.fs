#version 330
struct Light { vec3 color; uint kind; bool lit; };
uniform Light lights[3];
uniform vec2 textureSize = vec2(2, 4);
uniform sampler2D albedo;
in vec2 uv;
out vec4 color;

void main() {
    Light light = lights[int(gl_FragCoord.x) % 3];
    color = texelFetch(albedo, ivec2(gl_FragCoord.xy) / 2, 0) + vec4(uv * textureSize, 0, 0);
    color += light.lit ? vec4(light.color, light.kind) : vec4(1);
}
