"""Controllers, who commands whom, and what is to evolve."""
