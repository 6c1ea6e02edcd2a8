struct V { float4 p [[position]]; float a [[user(a)]]; }; struct Load { uint n; };
struct P { bool culled [[primitive_culled]]; uint layer [[render_target_array_index]]; };
[[mesh]] void m(mesh<V, P, 3, 1, topology::triangle> out, const object_data Load& load [[payload]],
    uint i [[thread_index_in_threadgroup]]) {
    threadgroup V kept[3];
    out.set_vertex(i, kept[i]); out.set_primitive(0, P()); out.set_index(i, uchar(load.n));
}
[[object]] void o(object_data Load& given [[payload]], mesh_grid_properties grid) {
    given.n = 1; grid.set_threadgroups_per_grid(uint3(1));
}
