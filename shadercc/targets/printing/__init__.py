"""The printer that all languages share, in four layers: types, expressions, statements and the file."""
