"""The grid world: the combat rules of MicroRTS."""
