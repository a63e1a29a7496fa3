"""What is done at each hook event."""
