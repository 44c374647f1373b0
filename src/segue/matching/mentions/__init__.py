"""The names in running text, and their articles."""
