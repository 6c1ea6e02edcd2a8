struct Pair { float4 v; int i; };
struct Data { float4 v; float3 w; packed_float3 p; float4x4 m; Pair pair; uint u; int i; float f; };
void by_thread(thread float4& v) {}
void by_device(device float4& v) {}
void by_constant(constant float4& v) {}
void by_threadgroup(threadgroup float4& v) {}
void by_scalar(thread float& f) {}
kernel void k(device Data& d [[buffer(0)]], constant Data& c [[buffer(1)]], sampler s [[sampler(0)]],
    texture2d<float> t [[texture(0)]], depth2d<float> z [[texture(1)]],
    texturecube<float> cube [[texture(2)]],
    texture2d<uint, access::write> w [[texture(3)]], texture2d<uint, access::read_write> rw [[texture(4)]],
    texture2d_ms_array<float> ms [[texture(5)]], texture_buffer<int> texels [[texture(6)]],
    texture1d<float> line [[texture(7)]], texturecube<uint, access::read_write> faces [[texture(8)]])
{
    threadgroup Data g;
    float4 v = 0; float2 uv = 0; int2 i2 = 0; uint2 u2 = 0; half2 h2 = 0; float f = 0; bool b = false;
    BODY;
}
