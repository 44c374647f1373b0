"""Coordinates and place names to places, and places to articles."""
