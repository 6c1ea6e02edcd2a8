"""IR to IR. Each file deals with one hazard, for any target that has it."""
