"""Path-finding. `first_step` is the way in, and `finders` picks the search for a scenario."""
