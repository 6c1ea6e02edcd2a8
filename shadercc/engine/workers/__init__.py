"""Runs jobs: in this process, or in a pool of child processes."""
