"""Plays fixed controllers over the ranges of a scenario, and says what decides the outcome."""
