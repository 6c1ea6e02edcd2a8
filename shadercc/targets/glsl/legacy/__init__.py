"""GLSL ES 1.00 and GLSL 1.20, for WebGL 1, OpenGL ES 2 and OpenGL 2.1."""
