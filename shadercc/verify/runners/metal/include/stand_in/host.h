// The requests that a running shader makes of the runner. requests.py mirrors this file.
#pragma once
#include <stand_in/vectors.h>

namespace __stand_in {

enum class request {
    converge = 1, barrier, exchange, discard, is_helper, threadgroup_memory, interpolate, sample_position,
    sample, gather, read, write, extent, clamped_lod, unclamped_lod,
};

// Suspends the invocation until the runner has answered in the payload.
extern "C" void stand_in_ask(request, void* payload);

// Four components of 32 bits, or an address.
struct words {
    uint at[4];
};

inline words ask(request kind, words payload = {}) { return stand_in_ask(kind, &payload), payload; }

template <class T> using widened = choose<is_real<T>, float, choose<(T(-1) < T(0)), int, uint>>;
template <class T> T from_word(uint word) { return T(as_type<widened<T>>(word)); }
template <class T> uint to_word(T value) { return as_type<uint>(widened<T>(value)); }

template <class T, when<__is_arithmetic(T)> = 0> void load(T& value, const words* from) {
    value = from_word<decltype(arm() = value)>(from->at[0]);  // T itself has an address space
}
template <class T, int N, bool P> void load(vector<T, N, P>& value, const words* from) {
    for (int i = 0; i < N; i++) value.__at[i] = from_word<T>(from->at[i]);
}
template <class T, when<__is_arithmetic(T)> = 0> void store(T value, words* to) {
    to->at[0] = to_word(value);
}
template <class T, int N, bool P> void store(vector<T, N, P> value, words* to) {
    for (int i = 0; i < N; i++) to->at[i] = to_word(value.__at[i]);
}
inline ulong address(words value) { return value.at[0] | ulong(value.at[1]) << 32; }

constexpr int simd_width = 8;

struct exchange {
    words own;
    uint needs_quad;  // a derivative, which is undefined unless the whole quad takes part
    uint lane, active;
    words of_lane[simd_width];
};

// The values that the active lanes of the SIMD-group gave at this call.
template <class T> struct lanes : exchange {
    explicit lanes(T value, bool for_derivative = false) : exchange{{}, for_derivative} {
        __builtin_memcpy(&own, &value, sizeof(T));
        stand_in_ask(request::exchange, (exchange*)this);
    }
    bool has(uint other) const { return active >> other & 1; }
    T operator[](uint other) const {
        T value;
        return __builtin_memcpy(&value, &of_lane[other % simd_width], sizeof(T)), value;
    }
};

// At the end of a loop's body, waits for the lanes that are still in it.
struct iteration {
    ~iteration() { ask(request::converge); }
};

template <class T> threadgroup T& threadgroup_variable(uint number) {
    return *(threadgroup T*)address(ask(request::threadgroup_memory, {{number, sizeof(T)}}));
}

}  // namespace __stand_in
