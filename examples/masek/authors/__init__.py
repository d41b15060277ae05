"""The same three scenarios, as the code that Masek et al. published sets them up."""
