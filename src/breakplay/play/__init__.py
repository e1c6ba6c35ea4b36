"""One run of one sequence; many runs on local workers."""
