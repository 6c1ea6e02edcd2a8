#version 460
layout(location = 0) in vec4 position;
layout(location = 0) out vec4 unread;
layout(location = 1, component = 0) out vec3 normal;
layout(location = 1, component = 3) out float weight;
layout(location = 2) out mat2x3 basis;
layout(location = 4) out int instance;
layout(location = 5) out float steps[3];
out float gl_ClipDistance[5];
out float gl_CullDistance[2];
void main() {
    gl_Position = position;
    gl_PointSize = 2 + position.x;
    unread = vec4(9);
    normal = position.zyx;
    weight = gl_VertexIndex;
    basis = mat2x3(position.xyz, position.wzy);
    instance = gl_InstanceIndex;
    for (int i = 0; i < 3; i++) steps[i] = position[i] * i;
    for (int i = 0; i < 5; i++) gl_ClipDistance[i] = i + position.y;
    gl_CullDistance = float[](position.x, position.z);
    if (position.x > 0) return;
    weight = -weight;
}
