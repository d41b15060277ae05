"""A game's contact with the outside: orders and positions come in, and recordings go out."""
