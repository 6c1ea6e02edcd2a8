"""Spells HLSL."""
