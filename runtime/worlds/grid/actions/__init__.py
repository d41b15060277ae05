"""How each of the world's actions becomes an order."""
