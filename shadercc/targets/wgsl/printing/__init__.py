"""Spells WGSL."""
