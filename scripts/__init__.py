"""Tools for those who develop shadercc."""
