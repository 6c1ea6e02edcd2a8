vec3 origin(uvec2 at) { return vec3(vec2(at) * 0.243 - 0.87, 0.1); }
const vec3 direction = vec3(0.01, -0.02, 1);
