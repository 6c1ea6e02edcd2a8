"""Source files: reading them within limits, and finding what they include."""
