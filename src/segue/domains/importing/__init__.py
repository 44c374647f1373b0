"""The pipeline from a user's tables to a stored domain."""
