#version 450
layout(set = 1, binding = 0) uniform Paint { float alpha; } paint;
layout(set = 1, binding = 1) uniform texture2D red;
layout(set = 1, binding = 2) uniform sampler nearest;
layout(set = 2, binding = 0) uniform sampler2D greens[2];
layout(set = 2, binding = 1) uniform sampler2D unused;
layout(push_constant) uniform Draw { float spare; float gains[2]; } draw;
layout(location = 0) in float blue;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(0, 0, blue, paint.alpha) + texture(sampler2D(red, nearest), vec2(0.5)) * draw.gains[0];
#if GREEN
    color += texture(greens[0], vec2(0.5)) + texture(greens[1], vec2(0.5)) * draw.gains[1];
#endif
}
