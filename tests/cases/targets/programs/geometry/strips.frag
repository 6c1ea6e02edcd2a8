layout(location = 0) in vec4 shade; layout(location = 0) out vec4 color;
void main() { color = shade + vec4(0, gl_PrimitiveID, 100 * gl_Layer, 0); }
