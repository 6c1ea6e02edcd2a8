"""Rewrites an HLSL source into the part of HLSL that Slang compiles correctly."""
