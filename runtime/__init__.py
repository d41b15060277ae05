"""Plays games: the controller interpreter, batches, and an engine for each world."""
