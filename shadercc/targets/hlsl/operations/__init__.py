"""Turns operations into HLSL's functions and methods."""
