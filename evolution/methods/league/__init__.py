"""Self-play: racing against a league of past champions."""
