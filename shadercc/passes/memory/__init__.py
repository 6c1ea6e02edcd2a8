"""Passes on the layout of buffers, and on how variables are stored."""
