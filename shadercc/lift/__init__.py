"""Turns SPIR-V into the IR, once for all targets."""
