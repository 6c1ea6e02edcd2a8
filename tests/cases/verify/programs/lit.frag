#version 450
layout(binding = 0) uniform Scene { mat4 transform; vec4 tint; } scene;
layout(binding = 1) uniform sampler2D albedo;
layout(location = 0) in vec2 uv;
layout(location = 1) flat in ivec2 ids;
layout(location = 0) out vec4 colour;
void main() { colour = texture(albedo, uv) * scene.tint + vec4(ids, gl_FrontFacing, gl_FragCoord.y); }
