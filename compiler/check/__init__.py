"""The checker: from syntax to a model, or to every problem in it."""
