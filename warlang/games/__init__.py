"""Playing a checked scenario: its controllers, and the results and recordings of its games."""
