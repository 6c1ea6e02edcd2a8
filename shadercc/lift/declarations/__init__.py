"""Lifts a module's types and global variables."""
