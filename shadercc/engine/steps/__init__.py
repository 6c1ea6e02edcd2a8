"""The steps from a source to its products, each of which is keyed by what it reads."""
