#version 460
layout(DOMAIN, SPACING, WINDING) in;
layout(binding = 0) uniform Scene { mat4 model; mat4 view; float height; } scene;
layout(binding = 1) uniform sampler2D heights;
layout(location = 0) in vec2 corner_uv[];
layout(location = 1) in ivec4 corner_ids[];
layout(location = 0) out vec4 where;
layout(location = 1) out vec4 outer;
layout(location = 2) out vec4 inner;
layout(location = 3) out vec4 point0;
layout(location = 4) out vec4 point1;
layout(location = 5) out vec4 point2;
layout(location = 6) out vec4 point3;
layout(location = 7) out vec4 ids;
void main() {
    vec3 at = gl_TessCoord;
    vec4 weights = QUADS ? vec4((1 - at.x) * (1 - at.y), at.x * (1 - at.y), at.x * at.y, (1 - at.x) * at.y) : vec4(at, 0);
    vec4 position = vec4(0);
    vec2 uv = vec2(0);
    ids = vec4(0);
    for (int i = 0; i < gl_PatchVerticesIn; i++) {
        position += weights[i] * gl_in[i].gl_Position;
        uv += weights[i] * corner_uv[i];
        ids += (i + 1) * vec4(corner_ids[i]);
    }
    position.z += scene.height * texelFetch(heights, ivec2(abs(uv)), 0).x + sin(3 * uv.x);
    gl_Position = scene.view * position;
    where = vec4(at, 100 * corner_ids[0].y + gl_PrimitiveID);
    outer = vec4(gl_TessLevelOuter[0], gl_TessLevelOuter[1], gl_TessLevelOuter[2], QUADS ? gl_TessLevelOuter[3] : 0);
    inner = vec4(gl_TessLevelInner[0], QUADS ? gl_TessLevelInner[1] : 0, 0, 0);
    point0 = gl_in[0].gl_Position;
    point1 = gl_in[1].gl_Position;
    point2 = gl_in[2].gl_Position;
    point3 = gl_in[3].gl_Position;
}
