"""The text of `.war` files: grammar, syntax classes, parser and printer."""
