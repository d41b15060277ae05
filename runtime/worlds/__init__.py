"""What every world shares, and a folder for each."""
