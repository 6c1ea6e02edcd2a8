struct Vertex { float3 at; uint16_t small; uint8_t tiny; float2 uv; };
struct Root { Vertex* vertices; uint* counts; }; [[vk::binding(0)]] RWStructuredBuffer<Root> root;
void swap(Vertex* a, Vertex* b) { Vertex kept = *a; *a = *b; *b = kept; }
[shader("compute")] [numthreads(2, 1, 1)] void main(uint i : SV_GroupIndex) {
    Vertex* own = root[0].vertices + 2 * i;
    swap(own, own + 1); own->tiny += 1; own[1].at.y = own->uv.x;
    InterlockedAdd(root[0].counts[1], own->small);
}
