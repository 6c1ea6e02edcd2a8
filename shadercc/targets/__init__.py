"""The target languages: for each, its options, its list of passes and its spelling."""
