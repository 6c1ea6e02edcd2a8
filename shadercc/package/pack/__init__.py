"""Packs: one file with many translations, its writer, and its readers in three languages."""
