"""Spells MSL."""
