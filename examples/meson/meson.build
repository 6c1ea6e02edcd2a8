# It needs shadercc, libshaderc and a C compiler: meson setup build && meson compile -C build
project('sprites', 'c', meson_version: '>= 0.60')

shadercc = find_program('shadercc')
here = meson.current_source_dir()
web = [
  '-t', 'wgsl', '-t', 'webgl2=essl300', '--option', 'webgl2:flip_y=true',
  '-I', here / 'shaders/include', '--root', here,
]
platforms = ['-t', 'spirv', web]
# Ninja learns the includes from the depfile, and --restat spares what depends on an unchanged output.
tracked = ['-o', '@OUTPUT@', '--depfile', '@DEPFILE@', '--restat']

# A program with variants, and its C header.
sprite = custom_target(
  input: ['shaders/sprite.vert', 'shaders/sprite.frag'], output: 'sprite.pack', depfile: 'sprite.d',
  command: [shadercc, 'pack', 'create', '@INPUT@', '--program', 'sprite', '--variant', 'TONED=0,1',
            platforms, tracked],
)
header = custom_target(
  input: sprite, output: 'shaders.h', depfile: 'shaders.d', command: [shadercc, 'header', '@INPUT@', tracked],
)

# Each shader in a folder, as loose files: build/loose/wgsl/shaders/post/expose.frag.wgsl, ...
custom_target(
  output: 'post.stamp', depfile: 'post.d', build_by_default: true,
  command: [shadercc, 'compile', here / 'shaders/post', platforms, '-o', '@OUTDIR@/loose/',
            '--depfile', '@DEPFILE@', '--stamp', '@OUTPUT@'],
)

# Both in one file to ship.
custom_target(
  input: sprite, output: 'web.pack', depfile: 'web.d', build_by_default: true,
  command: [shadercc, 'pack', 'create', '@INPUT@', here / 'shaders/post', web, tracked,
            '--keep-target', 'wgsl', '--keep-target', 'webgl2'],
)

executable('describe', 'describe.c', header)
