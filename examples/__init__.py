"""Scenarios that `warc new` starts from."""
