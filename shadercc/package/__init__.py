"""What an engine loads: packs and C headers."""
