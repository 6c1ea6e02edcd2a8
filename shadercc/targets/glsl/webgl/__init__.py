"""Keeps `essl300` within the limits that WebGL 2 and its compiler, ANGLE, add to OpenGL ES."""
