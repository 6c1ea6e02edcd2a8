"""Rewrites that give the module of an HLSL source the results that Direct3D defines."""
