"""What every other folder may keep on disk."""
