"""GLSL for plain OpenGL: old versions, loose uniforms, and names in place of locations and bindings."""
