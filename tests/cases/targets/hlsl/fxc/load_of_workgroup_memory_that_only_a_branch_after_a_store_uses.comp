#include "include/buffers.glsl"
shared int tile[8];
void main() {
    tile[ID] = ID + u; barrier();
    int old = tile[ID ^ 1]; barrier(); tile[ID] = 5; if (ID != 3) d[ID] = old;
    barrier(); int mine = tile[(ID + u) & 7]; barrier(); tile[ID] = ID; barrier();
    int own = tile[ID ^ 2]; tile[ID ^ 2] = 77; if (ID != 4) d[ID + 8] = own + mine;
    barrier(); d[ID + 16] = tile[ID];
}
