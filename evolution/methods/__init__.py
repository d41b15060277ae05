"""The searches that an `evolve` block can name."""
