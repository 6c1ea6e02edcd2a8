"""Reads MSL, and checks the rules of Metal that clang does not know."""
