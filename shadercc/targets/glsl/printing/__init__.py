"""Spells GLSL."""
