"""Declares resources, and gives them their registers."""
