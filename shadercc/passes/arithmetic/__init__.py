"""Passes on arithmetic, its precision and built-in functions."""
