"""Arena matches on the ghost bench."""
