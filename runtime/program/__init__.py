"""Controllers as nodes, genomes and jump tables, and the interpreter that runs them."""
