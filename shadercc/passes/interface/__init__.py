"""Passes on a stage's inputs, outputs and built-in variables."""
