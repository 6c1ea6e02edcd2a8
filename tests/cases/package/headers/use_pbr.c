#include <stdio.h>
#include "shaders.h"
#include "shaders.h"
int main(void) {
    my_pbr_Camera camera; my_pbr_Draw draw; shadercc_code code;
    camera.eye.z = 1; camera.view[3][3] = 2; draw.fade = draw.shift.x = 3;
    printf("%g %d %d|", camera.eye.z + camera.view[3][3] + draw.fade, (int)sizeof(my_pbr_Lights),
           (int)sizeof(my_pbr_Lights_LIGHTS_4));
    printf("%d %d %d %d|", MY_PBR_ATTRIBUTE_POSITION, MY_PBR_CONSTANT_TAPS, MY_PBR_WGSL_LIGHTS_SET,
           MY_PBR_WGSL_ALBEDO_SAMPLER_BINDING);
    printf("%d %d|", MY_PBR_D3D12_FRAGMENT_NUM_UNIFORM_BUFFERS, MY_PBR_D3D12_FRAGMENT_DRAW_SLOT);
    printf("%s %s|", MY_PBR_NAME, MY_PBR_VARIANT_LIGHTS_4 MY_PBR_VARIANT_FOG_MINUS_1);
    code = my_pbr_wgsl_fragment[MY_PBR_KEY_LIGHTS_4 + MY_PBR_KEY_FOG_MINUS_1];
    printf("%s|%s|", code.entry_point, (const char *)code.data);
    code = my_pbr_spirv_vertex[0];
    return fwrite(code.data, code.size, 1, stdout) != 1;
}
