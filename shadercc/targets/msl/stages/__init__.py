"""Gives each stage the entry point and the attributes that Metal expects."""
