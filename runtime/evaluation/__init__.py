"""Plays many games at once, on any number of threads."""
