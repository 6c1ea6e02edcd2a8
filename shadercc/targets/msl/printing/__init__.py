"""Prints MSL."""
