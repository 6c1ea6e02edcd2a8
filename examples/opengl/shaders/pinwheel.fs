#version 330 core

struct Light {
    vec3 color;
    float height;  // in pixels: the light fades towards the bottom of the picture
};

uniform Light light = Light(vec3(1.0, 0.95, 0.8), 64.0);
uniform bool shadeBacks = true;
#if HAZE
uniform vec4 haze = vec4(0.7, 0.7, 0.8, 0.5);
#endif

in vec3 paint;  // not in the vertex shader's order, which OpenGL allows
in float reach;

out vec4 color;

void main() {
    vec3 lit = paint * light.color * mix(0.4, 1.0, gl_FragCoord.y / light.height);
    if (shadeBacks && !gl_FrontFacing) {
        lit *= 0.4;
    }
#if HAZE
    lit = mix(lit, haze.rgb, haze.a * reach);
#endif
    color = vec4(lit, 1.0);
}
