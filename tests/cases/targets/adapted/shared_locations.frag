#version 450
layout(early_fragment_tests) in;
layout(location = 0) in vec2 uv;
layout(location = 0, component = 2) in float fade;
layout(location = 0) out vec3 color;
layout(location = 0, component = 3) out float alpha;
void main() { color = uv.xyx; alpha = fade; }
