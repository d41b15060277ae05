"""The `warc` command."""
