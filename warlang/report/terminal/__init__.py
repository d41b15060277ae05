"""Replays in a terminal."""
