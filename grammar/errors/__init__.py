"""Mistakes in a file: finding their causes, going on after them, and showing them."""
