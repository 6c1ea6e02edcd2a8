"""Prints GLSL."""
