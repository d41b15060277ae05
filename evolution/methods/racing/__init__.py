"""`method racing`: short lists of guarded actions, raced on fresh seeds."""
