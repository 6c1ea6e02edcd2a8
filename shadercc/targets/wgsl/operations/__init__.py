"""Turns operations into WGSL's functions."""
