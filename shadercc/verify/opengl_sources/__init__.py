"""Runs GLSL for plain OpenGL as it is written, so that the reference owes nothing to our front end."""
