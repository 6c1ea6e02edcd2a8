"""Gives each stage the entry point and the signatures that Direct3D expects."""
