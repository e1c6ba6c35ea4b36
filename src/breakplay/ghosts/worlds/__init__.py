"""The rules under which a bot meets ghosts."""
