"""From expressions to typed terms."""
