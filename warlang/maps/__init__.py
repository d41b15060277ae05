"""Maps that other programs drew, as `.war` text."""
