#include <metal_raytracing>
using namespace raytracing;
kernel void k(acceleration_structure<instancing> scene [[buffer(0)]], device float& f [[buffer(1)]]) {
    intersection_query<instancing, triangle_data> q; intersection_params params;
    params.force_opacity(forced_opacity::opaque);
    q.reset(ray(float3(0), float3(1), 0, 9), scene, 1, params);
    if (q.next() && q.get_candidate_intersection_type() == intersection_type::triangle)
        f = q.get_candidate_triangle_distance() + q.get_candidate_triangle_barycentric_coord().x;
}
