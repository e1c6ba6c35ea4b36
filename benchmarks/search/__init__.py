"""Game steps to a confirmed finding: the default strategy against its rivals."""
