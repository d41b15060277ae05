"""One controller for any MicroRTS map, and the search that found it."""
