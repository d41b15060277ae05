"""The bridge to the real MicroRTS: its recorded games, and its socket protocol."""
