#include <stdio.h>
#include <string.h>
#include "shaders.h"
int main(void) {
    fill_Scene s; fill_Scene_more more[2]; unsigned char bytes[1024] = {0};
    memset(&s, 0, sizeof s); memset(more, 0, sizeof more);
    s.first = 1; s.v[2] = 2; s.flag = 3; s.m[2][1] = 4; s.rows[2][1] = 5; s.list[1][2]VALUE = 6;
    s.lights[1].cone[1] = 7; s.lights[1].at[0] = 8; s.last[1] = 9; more[1].range = 10;
    memcpy(bytes, &s, sizeof s); memcpy(bytes + FILL_SCENE_MORE_OFFSET, more, sizeof more);
    return fwrite(bytes, sizeof bytes, 1, stdout) != 1;
}
