"""Passes on control flow, and the analyses of it."""
