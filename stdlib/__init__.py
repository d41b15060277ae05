"""The standard library: `.war` modules only."""
