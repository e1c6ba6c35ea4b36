"""The loop that joins `search`, `play` and `findings`."""
