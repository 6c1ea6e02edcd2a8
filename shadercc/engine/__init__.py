"""The build engine, which builds the plans of the SCons builders and of the command line."""
