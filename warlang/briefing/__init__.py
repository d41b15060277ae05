"""What a plan does in many games, in figures and in sentences."""
