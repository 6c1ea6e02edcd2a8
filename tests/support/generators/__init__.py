"""Code that generates shaders, buffer layouts and very large modules."""
