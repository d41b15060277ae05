"""Evolutionary dynamic scripting (Kop et al., 2015), and the review of what it breeds."""
