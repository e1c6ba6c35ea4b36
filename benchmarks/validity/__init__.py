"""Whether the ghost bench ranks agents as live play does."""
