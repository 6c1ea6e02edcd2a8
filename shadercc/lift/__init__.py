"""SPIR-V to IR, once for all targets."""
