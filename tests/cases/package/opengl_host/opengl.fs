#version 330
struct Layer { sampler2D green; };
uniform Paint { float alpha; };
uniform sampler2D red, unused;
uniform Layer layers[2];
uniform float spare = 9;
uniform float gains[2] = float[](0.25, 2.0);
in float blue;
out vec4 color;

void main() {
    color = vec4(0, 0, blue, alpha) + texture(red, vec2(0.5)) * gains[0];
#if GREEN
    color += texture(layers[0].green, vec2(0.5)) + texture(layers[1].green, vec2(0.5)) * gains[1];
#endif
}
