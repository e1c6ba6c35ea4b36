"""The tank arena, the match collector and the viewer's server."""
