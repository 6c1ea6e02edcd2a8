"""Metal's textures and samplers, on the CPU."""
