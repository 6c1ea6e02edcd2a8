"""Packages translations for an application to load, as packs and C headers."""
