"""Episodes against ghosts: playing, comparing and tuning."""
