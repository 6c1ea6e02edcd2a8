"""Declares resources, and gives them their indices."""
