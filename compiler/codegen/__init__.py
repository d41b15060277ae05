"""Writes checked terms as Python for Numba to compile."""
