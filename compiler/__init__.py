"""From syntax to a checked model, a typed grammar and code for primitives."""
