"""Strategy-game scenarios as text, and the evolution of tactics for them."""
