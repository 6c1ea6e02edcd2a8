#version 330
uniform sampler2D picture;
uniform float offset;
flat in float instance;
out vec4 color;

void main() {
    color = vec4(10.0 * instance + gl_FragCoord.y + texture(picture, vec2(0.3, 0.1)).x + offset);
}
