"""Tags to articles."""
