int cursor;
void put(float x) { results[cursor++] = x; }
void put(vec3 v) { put(v.x); put(v.y); put(v.z); }
void put(mat4x3 m) { for (int i = 0; i < 4; i++) put(m[i]); }
