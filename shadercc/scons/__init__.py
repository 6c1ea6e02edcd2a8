"""The SCons tool: builders, the include scanner and build signatures."""
