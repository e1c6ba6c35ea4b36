"""What a player does in a run. No other package looks inside a recipe."""
