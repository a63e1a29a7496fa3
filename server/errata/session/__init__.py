"""What to deliver, and when."""
