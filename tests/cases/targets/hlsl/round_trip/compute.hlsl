struct Item { float3 at; uint id; float2 size; };
RWStructuredBuffer<Item> items : register(u0); AppendStructuredBuffer<Item> born : register(u1);
ConsumeStructuredBuffer<float2> freed : register(u2);
RWStructuredBuffer<float4x3> matrices : register(u3);
RWTexture2D<unorm float2> ldr : register(u4); RWBuffer<uint> counts : register(u5);
RWByteAddressBuffer raw : register(u6);
[numthreads(8, 1, 1)] void main(uint i : SV_DispatchThreadID) {
    uint count, stride; items.GetDimensions(count, stride);
    Item item = items[items.IncrementCounter()]; item.size = freed.Consume() + ldr[uint2(i, 0)];
    born.Append(item); items[i].at[i % 3] = count + stride; InterlockedMax(items[0].id, i);
    matrices[i][1] = item.at; ldr[uint2(i, 1)] = item.size; InterlockedAdd(counts[0], 1);
    raw.Store(4 * i, 1);
}
