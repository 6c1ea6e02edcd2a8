#version 120

uniform sampler2D scene;
uniform float darkness = 0.25;

varying vec2 uv;

void main() {
    float line = mod(floor(gl_FragCoord.y), 2.0);
    gl_FragColor = vec4(texture2D(scene, uv).rgb * (1.0 - darkness * line), 1.0);
}
