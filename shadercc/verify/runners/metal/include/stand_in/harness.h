// Gives an entry point its arguments, in the code that harness.py writes.
#pragma once
#include <metal_stdlib>

namespace __stand_in {

template <class T> auto load(T& resource, const words* from) -> decltype(void(resource.__handle)) {
    resource.__handle = from->at[0];
}
template <class T> auto load(T& interpolant, const words* from) -> decltype(void(interpolant.__input)) {
    interpolant.__input = from->at[0];
}
template <class T> auto load(T& structure, const words* from) -> decltype(void(structure.__scene)) {
    structure.__scene = (decltype(structure.__scene))address(*from);
}
template <class T> void load(T*& pointer, const words* from) { pointer = (T*)address(*from); }

// Textures and samplers in an array have consecutive indices.
template <class T, size_t N> void load(T (&resources)[N], const words* from) {
    for (size_t i = 0; i < N; i++) resources[i].__handle = from->at[0] + i;
}
template <class T, size_t N> void load(metal::array<T, N>& array, const words* from) {
    load(array.__elements, from);
}

template <class T, size_t N> void store(const T (&elements)[N], words* to) {
    for (size_t i = 0; i < N; i++) store(elements[i], to + i);
}

}  // namespace __stand_in
