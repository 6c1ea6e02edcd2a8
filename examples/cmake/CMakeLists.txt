# It needs shadercc, libshaderc and a C compiler: cmake -B build && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(sprites C)

find_program(SHADERCC_EXECUTABLE shadercc REQUIRED)
execute_process(COMMAND "${SHADERCC_EXECUTABLE}" --cmake-dir
    OUTPUT_VARIABLE shadercc_DIR OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(shadercc REQUIRED)

set(platforms TARGETS spirv wgsl webgl2=essl300 OPTIONS webgl2:flip_y=true INCLUDE_DIRECTORIES shaders/include)

# A program with variants, and its C header.
shadercc_add_shaders(sprite ${platforms}
    PROGRAM sprite SOURCES shaders/sprite.vert shaders/sprite.frag VARIANTS TONED=0,1
    HEADER include/shaders.h)

# Each shader in a folder, as loose files: build/loose/wgsl/shaders/post/expose.frag.wgsl, ...
shadercc_add_shaders(post ${platforms} SOURCES shaders/post OUTPUT_DIRECTORY loose)

# Both in one file to ship.
shadercc_add_shaders(web SHADERS sprite post TARGETS wgsl webgl2 PACK web.pack)

add_executable(describe describe.c)
target_link_libraries(describe PRIVATE sprite)
