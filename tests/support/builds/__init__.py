"""Projects that real SCons and the command line build, on Linux and under Wine."""
