"""Whole pipelines of any stages: their programs, and the code that runs them and their translations."""
