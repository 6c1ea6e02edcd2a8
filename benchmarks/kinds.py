"""The kinds of generated shader: a skeleton each, and the steps from which its body is chosen.

In their text, `$k` is a number, `$n` a count, `$p` a vec4 of the uniform block and `$t` a texture.
"""

from typing import NamedTuple


class Kind(NamedTuple):
    folder: str
    suffix: str
    interface: str
    main: str  # `$body` stands for the steps
    state: tuple[str, ...]  # the variables that steps work on
    inline: tuple[str, ...]  # short steps that call no helper
    calls: tuple[tuple[str, str], ...]  # steps that call a helper, each with the name of its include


_GRADING = (
    "color.rgb *= $p.rgb * $k;",
    "color.rgb = pow(color.rgb, vec3($k));",
    "color.rgb = mix(vec3(dot(color.rgb, vec3(0.3, 0.59, 0.11))), color.rgb, $k);",
    "color = mix(color, textureLod($t, uv * $k, 0.0), $p.a);",
    "color.rgb *= smoothstep(1.0, $k, length(uv - 0.5));",
    "for (int i = 1; i <= $n; ++i) color += textureLod($t, uv + $p.xy * float(i), 0.0) * $k;",
    "if (color.g > $p.x) color.rgb /= color.rgb + $k;",
)
_FILTERS = (
    ("color", "color.rgb = aces(color.rgb * $p.x * $k);"),
    ("color", "color.rgb = to_srgb(color.rgb * $k);"),
    ("color", "color.rgb = blend(color.rgb, textureLod($t, uv, $k).rgb, int($p.w));"),
    ("filters", "color.rgb += blurred($t, uv, $p.xy) * $k;"),
    ("filters", "color.rgb = mix(color.rgb, clamped_to_neighbours($t, uv, color.rgb), $k);"),
    ("noise", "color.rgb += (hash(uv * $p.zw) - 0.5) * $k;"),
)

MESH = Kind(
    "meshes",
    "vert",
    """layout(location = 0) in vec3 in_position;
layout(location = 1) in vec3 in_normal;
layout(location = 0) out vec3 out_position;
layout(location = 1) out vec3 out_normal;
layout(push_constant) uniform Draw { mat4 transform; } draw;""",
    """    vec3 position = in_position, normal = in_normal;
$body
    out_position = position * $k;
    out_normal = normal;
    gl_Position = draw.transform * vec4(position, 1.0);""",
    ("vec3 position", "vec3 normal"),
    (
        "position += normal * $k;",
        "position = position * $p.w + $p.xyz * $k;",
        "position.y += textureLod($t, position.xz * $k, 0.0).r;",
        "position.x += sin($p.x + position.y * $k) * $k;",
        "normal = normalize(mix(normal, $p.xyz, $k));",
        "if (position.y < $p.y) position.xz *= $k;",
    ),
    (
        ("skinning", "skin(position, normal);"),
        ("waves", "position += gerstner($p, position, normal) * $k;"),
        ("noise", "position += normal * fbm(position.xz * $k, $n);"),
        ("math", "position.xz = rotation(position.y * $p.x * $k) * position.xz;"),
    ),
)

MATERIAL = Kind(
    "materials",
    "frag",
    """layout(location = 0) in vec3 position;
layout(location = 1) in vec3 in_normal;
layout(location = 2) in vec2 in_uv;
layout(location = 0) out vec4 out_color;""",
    """    vec2 uv = in_uv;
    vec3 normal = normalize(in_normal);
    vec4 color = texture($t, uv);
$body
    out_color = color * $k;""",
    ("vec4 color", "vec3 normal", "vec2 uv"),
    (
        "if (color.a < $k) discard;",
        "color *= texture($t, uv * $k + $p.xy);",
        "color.rgb *= max(dot(normal, $p.xyz), $k);",
        "color.rgb += pow(max(dot(reflect($p.xyz, normal), normalize(position)), 0.0), $n.0);",
        "color.rgb = mix($p.rgb, color.rgb, exp(-length(position) * $k));",
        "color = mix(color, texture($t, position.xz * $k), smoothstep($k, 1.0, normal.y));",
        "if (!gl_FrontFacing) normal = -normal;",
    ),
    (
        ("lighting", "color.rgb = lit(color.rgb, texture($t, uv).gb * $k, position, normal);"),
        ("shadows", "color.rgb *= mix($k, 1.0, shadow(position, $p.x));"),
        ("surface", "normal = perturbed(normal, position, uv, texture($t, uv * $k).xyz);"),
        ("surface", "uv = parallax($t, uv, position, $k);"),
        ("noise", "color = mix(color, $p, fbm(uv * $k, $n));"),
        ("color", "color.rgb = blend(color.rgb, texture($t, uv * $k).rgb, int($p.w));"),
    ),
)

POST = Kind(
    "post",
    "frag",
    """layout(location = 0) in vec2 in_uv;
layout(location = 0) out vec4 out_color;""",
    """    vec2 uv = in_uv;
    vec4 color = texture($t, uv);
$body
    out_color = vec4(color.rgb, $k);""",
    ("vec4 color", "vec2 uv"),
    _GRADING,
    _FILTERS,
)

IMAGE = Kind(
    "compute",
    "comp",
    """layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 0, binding = 6, rgba16f) uniform writeonly image2D result;""",
    """    vec2 uv = vec2(gl_GlobalInvocationID.xy) / vec2(imageSize(result));
    vec4 color = textureLod($t, uv, 0.0);
$body
    imageStore(result, ivec2(gl_GlobalInvocationID.xy), color * $k);""",
    ("vec4 color", "vec2 uv"),
    _GRADING,
    (*_FILTERS, ("tiles", "color.rgb *= $k / tile_luminance(color.rgb);")),
)

PARTICLES = Kind(
    "particles",
    "comp",
    """layout(local_size_x = 64) in;
struct Particle { vec4 position; vec4 velocity; };
layout(set = 0, binding = 6, std430) buffer Particles { uint bounces; Particle particles[]; };""",
    """    uint id = gl_GlobalInvocationID.x;
    vec3 position = particles[id].position.xyz, velocity = particles[id].velocity.xyz;
$body
    particles[id] = Particle(vec4(position + velocity * $k, 1.0), vec4(velocity, 0.0));""",
    ("vec3 position", "vec3 velocity"),
    (
        "velocity += $p.xyz * $k;",
        "velocity *= exp(-$k * length(velocity));",
        "velocity += normalize($p.xyz - position) * $k;",
        "if (position.y < $k) { velocity = reflect(velocity, $p.xyz); atomicAdd(bounces, 1u); }",
        "for (int i = 0; i < $n; ++i) velocity += (particles[i].position.xyz - position) * $k;",
    ),
    (
        ("noise", "velocity.xz += fbm(position.xz * $k, $n) * $p.xy;"),
        ("math", "velocity.xz = rotation($p.x * $k) * velocity.xz;"),
        ("waves", "position += gerstner($p, position, velocity) * $k;"),
    ),
)

MIX = (MATERIAL, MESH, POST, MATERIAL, IMAGE, MESH, MATERIAL, POST, MESH, MATERIAL, PARTICLES)
