"""Prints HLSL."""
