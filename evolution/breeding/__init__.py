"""Grows and varies genomes, so that every child is well typed."""
