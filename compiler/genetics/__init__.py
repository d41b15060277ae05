"""What evolution may build, and how it is written back as text."""
