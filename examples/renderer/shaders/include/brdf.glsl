// Metallic-roughness shading: Lambert, and GGX with Smith's visibility and Schlick's Fresnel term.
#ifndef BRDF_GLSL
#define BRDF_GLSL

const float PI = 3.14159265;

struct Surface {
    vec3 normal;
    vec3 to_eye;
    vec3 diffuse;
    vec3 reflectance;  // head on
    float roughness;
};

vec3 fresnel(vec3 head_on, vec3 grazing, float cosine) {
    return mix(head_on, grazing, pow(clamp(1.0 - cosine, 0.0, 1.0), 5.0));
}

// The share of a light's irradiance that reaches the eye.
vec3 reflected(Surface surface, vec3 to_light) {
    vec3 halfway = normalize(to_light + surface.to_eye);
    float n_l = max(dot(surface.normal, to_light), 0.0);
    float n_v = max(dot(surface.normal, surface.to_eye), 1e-3);
    float n_h = max(dot(surface.normal, halfway), 0.0);

    float alpha = surface.roughness * surface.roughness;
    float lobe = alpha / (n_h * n_h * (alpha * alpha - 1.0) + 1.0);
    float distribution = lobe * lobe / PI;
    float visibility = 0.5 / mix(2.0 * n_l * n_v, n_l + n_v, alpha);
    vec3 mirrored = fresnel(surface.reflectance, vec3(1.0), dot(halfway, to_light));
    return ((1.0 - mirrored) * surface.diffuse / PI + mirrored * distribution * visibility) * n_l;
}

#endif
