struct Node { Node* next; float3 place; float list[3]; float2x3 m; };
struct Addresses { float* results; Node* nodes; };
[[vk::binding(3)]] ConstantBuffer<Addresses> given;
void bump(float* number) { *number += 100; }
[numthreads(1, 1, 1)] void comp() {
    Node* nodes = given.nodes; float* results = given.results;
    nodes[0].next = nodes + 2; nodes[2].next = &nodes[1]; nodes[1].next = nodes + 3;
    for (Node* at = nodes; at != nodes + 3; at = at->next) {
        bump(&at->list[1]);
        Node whole = *at;
        *results++ = whole.place.y + whole.list[1];
        *results++ = mul(whole.m, float3(1, 10, 100)).y + at->m[0][2];
        *results++ = uint64_t(at) - uint64_t(nodes);
    }
    results[-1] += 0.5; nodes[5] = nodes[4];
    for (int i = 0; i < 4; i++) nodes[i].next = nullptr;
}
