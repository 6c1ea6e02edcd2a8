// The picture is 16 by 16, and `n` numbers its pixels.
layout(location = 0) out vec4 color;
#define n (int(gl_FragCoord.x) + 16 * int(gl_FragCoord.y))
