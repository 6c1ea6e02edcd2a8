"""Turns operations into GLSL's functions."""
