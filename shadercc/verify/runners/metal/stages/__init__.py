"""Runs each kind of Metal function."""
