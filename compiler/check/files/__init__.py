"""From a file and its imports to one list of declarations."""
