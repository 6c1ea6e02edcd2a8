"""Turns operations into MSL's functions and methods."""
