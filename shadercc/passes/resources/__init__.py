"""Passes on textures, images, samplers and bindings."""
