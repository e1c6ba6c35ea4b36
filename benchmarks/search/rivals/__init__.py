"""What a user would try instead of the default strategy."""
