"""Builds the compiled core, and checks it against plain Python. See docs/performance.md."""
