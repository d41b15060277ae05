"""The language server. It asks the compiler for all that it knows about a file."""
