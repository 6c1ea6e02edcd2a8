"""Rewrites that fit a module to the conventions of its source's API, or of its host."""
