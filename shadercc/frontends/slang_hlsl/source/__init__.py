"""Rewrites an HLSL source into the subset of HLSL that Slang compiles correctly."""
