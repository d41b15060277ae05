"""Explains a syntax error, and finds where to go on after it."""
