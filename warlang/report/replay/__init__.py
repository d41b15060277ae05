"""A recorded game as the tables and words that a viewer shows."""
