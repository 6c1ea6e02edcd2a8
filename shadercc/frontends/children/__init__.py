"""Python child processes, in which a compiler may crash, hang or run out of memory without harm."""
