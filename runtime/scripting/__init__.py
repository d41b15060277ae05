"""Dynamic scripting: drawing scripts from a rule base, and learning its weights."""
