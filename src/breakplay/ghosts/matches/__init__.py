"""The `Match` model and its files."""
