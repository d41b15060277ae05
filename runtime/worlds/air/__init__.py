"""The air world: an abstract game of radar and missiles on a plane."""
