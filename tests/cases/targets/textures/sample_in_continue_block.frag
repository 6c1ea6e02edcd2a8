layout(binding = 0) uniform sampler2D t; layout(location = 0) out vec4 color;
void main() {
    color = vec4(0); vec4 last = vec4(100);
    for (float u = 0.125; u < gl_FragCoord.x + 0.5; last = textureLod(t, vec2(u, 0.75), 0), u += 0.25) {
        if (last.x == 1) continue;
        color += last;
    }
}
