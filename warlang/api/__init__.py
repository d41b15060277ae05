"""Scenarios, controllers and results, as Python programs use them."""
