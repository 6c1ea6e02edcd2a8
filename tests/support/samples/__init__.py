"""Shaders and parts of shaders that several test files use."""
