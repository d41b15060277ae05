"""Searches over the typed grammar, and the driver that runs them."""
