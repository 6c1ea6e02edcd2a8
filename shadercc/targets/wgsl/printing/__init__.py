"""Prints WGSL."""
