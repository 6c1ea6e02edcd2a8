"""Code that runs shaders on a graphics API, in a browser or on the stand-in for Metal."""
