"""Structured SSA: what the lift makes, passes change, and printers spell."""
