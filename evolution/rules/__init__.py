"""What rules mean, and how to say the same with less."""
