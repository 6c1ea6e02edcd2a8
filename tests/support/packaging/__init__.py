"""Packs, their three readers, and C programs that use packs and headers."""
