"""What the front ends that are shared libraries have in common."""
