"""Makes controllers smaller."""
