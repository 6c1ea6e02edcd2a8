"""C headers, with constants for bindings and structs for blocks."""
